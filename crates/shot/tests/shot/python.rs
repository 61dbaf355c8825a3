//! The Python package's types for a shot's keys, which are made from the declarations by way of their JSON Schema.

use std::fs;
use std::path::Path;

use manyworlds_shot::keys;
use serde_json::{Map, Value, json};

const FILE: &str = "../../python/manyworlds/keys.py";
const OPENING: &str = r#""""A shot's keys as types, with which an editor completes and checks a shot that is written in Python.

This file is made from the declarations in crates/shot/src/keys: UPDATE_DOCS=1 cargo test --workspace --test shot manual
"""

# fmt: off
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict


class Array(Protocol):
    """A NumPy array, or anything else that can make a list of itself."""

    def tolist(self) -> Any: ...


Text = str | PathLike[str]
"#;
/// Those of Python's own words that could name a key.
const RESERVED: [&str; 14] = [
    "and", "as", "break", "class", "else", "except", "for", "from", "global", "import", "in", "is", "not",
    "with",
];

#[test]
fn pythons_types_match_the_declarations_as_the_manuals_tables_do() {
    let schema: Value = serde_json::from_str(&keys::json_schema()).unwrap();
    let mut module = Module { text: OPENING.into(), tables: Vec::new() };
    module.of_type(&schema["definitions"]["part"], "Part");
    module.of_type(&schema["definitions"]["camera"], "InlineCamera");
    module.of_type(&schema, "ShotKeys");
    let criteria = keys::SHOT.iter().find(|section| section.title == "Criteria").unwrap().keys;
    let property = |key: &keys::KeySpec| (key.name.to_owned(), schema["properties"][key.name].clone());
    let properties = Map::from_iter(criteria.iter().map(property));
    module.of_type(&json!({ "type": "object", "properties": properties }), "Criteria");

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(FILE);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, module.text).unwrap();
    } else {
        let is_fresh = fs::read_to_string(&path).unwrap().lines().eq(module.text.lines());
        assert!(is_fresh, "{} is stale: run this test with UPDATE_DOCS=1", path.display());
    }
}

struct Module {
    text: String,
    /// The properties and the name of each table so far. Tables that are alike share a type.
    tables: Vec<(Value, String)>,
}

impl Module {
    /// Defines any tables in it, under this name, and gives the choices of its union.
    fn choices(&mut self, schema: &Value, name: &str) -> Vec<String> {
        if let Some(forms) = schema["anyOf"].as_array() {
            // A list of words is followed by a pattern for them in any case, which would hide the list.
            let forms = if forms[0].get("enum").is_some() { &forms[..1] } else { forms };
            let mut all = Vec::new();
            for choice in forms.iter().flat_map(|form| self.choices(form, name)) {
                all.extend(Some(choice).filter(|it| !all.contains(it)));
            }
            return all;
        }
        if let Some(words) = schema["enum"].as_array() {
            return vec![format!(
                "Literal[{}]",
                Vec::from_iter(words.iter().map(Value::to_string)).join(", ")
            )];
        }
        vec![match schema["$ref"].as_str().or(schema["type"].as_str()).unwrap() {
            // A part may have parts, so it is named before it is defined.
            "#/definitions/part" => "\"Part\"".into(),
            "#/definitions/camera" => "InlineCamera".into(),
            "boolean" => "bool".into(),
            "integer" => "int".into(),
            "number" => "float".into(),
            "string" if schema.get("pattern").is_some() => "str".into(),
            "string" => "Text".into(),
            "array" => {
                let item = self.of_type(&schema["items"], name);
                let array = (item.contains("float") || item == "int").then(|| "Array".into());
                return [format!("Sequence[{item}]")].into_iter().chain(array).collect();
            }
            "object" if schema.get("properties").is_some() => self.table(schema, name),
            "object" => format!("Mapping[str, {}]", self.of_type(&schema["additionalProperties"], name)),
            other => panic!("Python has no type for {other}"),
        }]
    }

    fn of_type(&mut self, schema: &Value, name: &str) -> String {
        self.choices(schema, name).join(" | ")
    }

    fn table(&mut self, schema: &Value, name: &str) -> String {
        let properties = &schema["properties"];
        if let Some((_, known)) = self.tables.iter().find(|it| it.0 == *properties) {
            return known.clone();
        }
        let numbered = (1..).map(|count| if count == 1 { name.into() } else { format!("{name}{count}") });
        let name = numbered.into_iter().find(|name| self.tables.iter().all(|it| it.1 != *name)).unwrap();
        self.tables.push((properties.clone(), name.clone()));

        let (mut fields, mut reserved) = (String::new(), Vec::new());
        for (key, value) in properties.as_object().unwrap() {
            let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
            let inner = name.trim_end_matches("ShotKeys").to_owned()
                + &String::from_iter(key.split('_').map(capitalised));
            let annotation = self.of_type(value, &inner);
            if RESERVED.contains(&key.as_str()) {
                reserved.push(format!("\"{key}\": {annotation}"));
                continue;
            }
            let is_required =
                schema["required"].as_array().is_some_and(|all| all.contains(&key.as_str().into()));
            fields += &format!("    {key}: {annotation}\n{}", docstring(value, is_required));
        }
        let mut base = "TypedDict".to_owned();
        if !reserved.is_empty() {
            base = format!("_{name}");
            self.text +=
                &format!("\n\n{base} = TypedDict(\"{base}\", {{{}}}, total=False)\n", reserved.join(", "));
        }
        self.text += &format!("\n\nclass {name}({base}, total=False):\n{fields}");
        name
    }
}

fn docstring(schema: &Value, is_required: bool) -> String {
    let default = schema.get("default").or(schema["anyOf"][0].get("default")).filter(|it| !it.is_null());
    let default = default.map(|it| it.to_string().replace("true", "True").replace("false", "False"));
    let parts = [
        schema["description"].as_str().map(|help| help.replace("\n\n", " Or: ").replace('\\', "\\\\")),
        is_required.then(|| "Required.".into()),
        default.map(|it| format!("By default {}.", it.replace(',', ", "))),
    ];
    match Vec::from_iter(parts.into_iter().flatten()).join(" ").trim() {
        "" => String::new(),
        text => format!("    \"\"\"{text}\"\"\"\n"),
    }
}
