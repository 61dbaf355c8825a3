//! Films, which ffmpeg encodes.
//!
//! It is run with no shell, in a scratch folder, and is told no name that a user typed: to ffmpeg, a name with a
//! colon is a protocol, and one with a leading dash is an option.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use image::RgbaImage;
use manyworlds_formats::write_whole_with;
use manyworlds_shot::FrameRate;
use tempfile::TempDir;

use crate::Error;
use crate::document::project::has_extension;

pub const FILM_EXTENSIONS: [&str; 3] = ["mp4", "mov", "webm"];

/// The variable that names the program, if it is not on the `PATH`.
const VARIABLE: &str = "MANYWORLDS_FFMPEG";
/// The file in the scratch folder that takes what ffmpeg has to say.
const LOG: &str = "log";
/// The most lines of that which an error repeats.
const LAST_WORDS: usize = 3;

/// What every player shows: even sides, halved chroma, and HD video's colours, stated as such. The encoder is
/// ffmpeg's own choice for the container, since not every build has the same ones.
const ENCODING: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 17 -q:v 2";

pub fn find_ffmpeg() -> Result<PathBuf, Error> {
    let named = env::var_os(VARIABLE).filter(|name| !name.is_empty()).map(PathBuf::from);
    let name = named.clone().unwrap_or_else(|| format!("ffmpeg{}", env::consts::EXE_SUFFIX).into());
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let on_path = folders.iter().filter(|folder| folder.is_absolute()).map(|folder| folder.join(&name));
    let found = named.iter().cloned().chain(on_path).find(|path| path.is_file());
    found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        let cause = match named {
            Some(path) => format!("{VARIABLE} names {}, which is not there", path.display()),
            None => "it is not installed".into(),
        };
        Error::Encoder(format!(
            "a film needs ffmpeg, and {cause}\nhelp: install it, or give its path in {VARIABLE}, or write a GIF or PNG frames"
        ))
    })
}

pub struct Film {
    ffmpeg: Child,
    /// Where the film is to go, and where ffmpeg writes it.
    path: PathBuf,
    draft: PathBuf,
    scratch: TempDir,
}

impl Film {
    pub fn start(
        path: &Path,
        scratch: TempDir,
        [width, height]: [u32; 2],
        fps: FrameRate,
    ) -> Result<Self, Error> {
        let program = find_ffmpeg()?;
        let extension = FILM_EXTENSIONS.into_iter().find(|it| has_extension(path, &[it])).unwrap_or("mp4");
        let (name, rate) = (format!("film.{extension}"), fps.per_second());
        let container = if extension == "webm" { "-b:v 0" } else { "-movflags +faststart" };
        let arguments = format!(
            "-loglevel error -f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {rate} -i pipe:0 \
             {ENCODING} {container} {name}"
        );
        let log = fs::File::create(scratch.path().join(LOG)).map_err(Error::io(path))?;
        let mut command = Command::new(&program);
        command.args(arguments.split(' ')).current_dir(scratch.path());
        let ffmpeg = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn();
        let ffmpeg = ffmpeg
            .map_err(|error| Error::Encoder(format!("{} cannot be run: {error}", program.display())))?;
        Ok(Self { ffmpeg, path: path.into(), draft: scratch.path().join(name), scratch })
    }

    pub fn add(&mut self, image: &RgbaImage) -> Result<(), Error> {
        let sent = self.ffmpeg.stdin.as_mut().is_some_and(|input| input.write_all(image).is_ok());
        if sent { Ok(()) } else { Err(self.failure()) }
    }

    /// `check` is called while ffmpeg encodes the last frames, and may give up.
    pub fn finish(mut self, mut check: impl FnMut() -> Result<(), Error>) -> Result<(), Error> {
        drop(self.ffmpeg.stdin.take());
        let status = loop {
            check()?;
            match self.ffmpeg.try_wait().map_err(Error::io(&self.path))? {
                Some(status) => break status,
                None => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        let Some(mut draft) = fs::File::open(&self.draft).ok().filter(|_| status.success()) else {
            return Err(self.failure());
        };
        Ok(write_whole_with(&self.path, |out| io::copy(&mut draft, out).map(drop))?)
    }

    fn stop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.ffmpeg.kill();
        let _ = self.ffmpeg.wait();
    }

    fn failure(&mut self) -> Error {
        self.stop();
        let log = fs::read(self.scratch.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines = Vec::from_iter(log.lines().map(str::trim).filter(|line| !line.is_empty()));
        let said = lines[lines.len().saturating_sub(LAST_WORDS)..].join("; ");
        let cause = if said.is_empty() { "it gave no cause" } else { &said };
        Error::Encoder(format!("ffmpeg could not make {}: {cause}", self.path.display()))
    }
}

impl Drop for Film {
    fn drop(&mut self) {
        self.stop();
    }
}
