//! The flags that choose worlds from a store, for `find` to list and `export` to write.

use std::path::PathBuf;

use manyworlds::{Criteria, Query, Rank};

#[derive(clap::Args)]
pub struct Choice {
    /// A TOML file of [[want]] and [[avoid]] tables, in place of the shot's own
    #[arg(long, value_name = "FILE")]
    criteria: Option<PathBuf>,
    /// Put the best first, by one of the metrics that `find --help` lists
    #[arg(long, value_name = "METRIC")]
    rank: Option<Rank>,
    /// Put the worst first
    #[arg(long, requires = "rank")]
    reverse: bool,
    /// Of the matches, pick this many that look as unlike each other as possible
    #[arg(long, value_name = "K")]
    diverse: Option<usize>,
    /// Rank and compare by this body or group, and any others that are named [default: all that are simulated]
    #[arg(long = "body", value_name = "NAME")]
    bodies: Vec<String>,
    /// Take at most this many
    #[arg(long, value_name = "K")]
    limit: Option<usize>,
}

impl Choice {
    pub fn query(self) -> Query {
        let Self { criteria, rank, reverse, diverse, bodies, limit } = self;
        Query {
            criteria: criteria.map_or(Criteria::Shot, Criteria::File),
            rank,
            reverse,
            diverse,
            bodies,
            limit,
        }
    }
}
