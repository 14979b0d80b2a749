//! Derives the extension's `contributes.configuration` and docs/reference/settings.md from the schema of [`Settings`], and fails
//! when either has drifted. `UPDATE_EXPECT=1` rewrites them.

use std::fmt::Write;
use std::path::Path;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::settings::{SECTION, Settings};

/// The groups in the order that they are shown, with their titles.
const GROUPS: [(&str, &str); 11] = [
    ("target", "Target"),
    ("llvm", "Your own LLVM"),
    ("dump", "Dumps from a source file"),
    ("hints", "Inlay hints"),
    ("findings", "Findings"),
    ("assembly", "Assembly"),
    ("cost", "Cost deltas"),
    ("cse", "Common subexpressions"),
    ("domains", "Execution domains"),
    ("reuse", "Register reuse"),
    ("diagnostics", "Diagnostics"),
];
/// The manual is written by hand up to this line.
const MANUAL_MARK: &str =
    "<!-- The rest is generated from server/src/settings.rs: UPDATE_EXPECT=1 cargo test -p mir-lsp -->\n";
const MANIFEST_KEY: &str = "\n    \"configuration\": ";

struct Group {
    title: &'static str,
    /// Each setting's name within the section, and its declaration for VS Code.
    settings: Vec<(String, Value)>,
}

#[test]
fn the_extension_declares_every_setting() {
    let section = |group: Group| {
        let properties: Map<_, _> =
            group.settings.into_iter().map(|(name, setting)| (format!("{SECTION}.{name}"), setting)).collect();
        json!({"title": group.title, "properties": properties})
    };
    let sections: Value = groups().into_iter().map(section).collect();
    check("editors/vscode/package.json", |manifest| {
        let start = manifest.find(MANIFEST_KEY).expect("a configuration") + MANIFEST_KEY.len();
        let mut old = serde_json::Deserializer::from_str(&manifest[start..]).into_iter::<Value>();
        old.next().expect("a value").expect("JSON");
        let new = format!("{sections:#}").replace('\n', "\n    ");
        [&manifest[..start], &new, &manifest[start + old.byte_offset()..]].concat()
    });
}

#[test]
fn the_manual_describes_every_setting() {
    check("docs/reference/settings.md", |manual| {
        let mut text = [manual.split_once(MANUAL_MARK).expect("the mark").0, MANUAL_MARK].concat();
        for Group { title, settings } in groups() {
            _ = write!(text, "\n## {title}\n\n| Setting | Default | Meaning |\n|---|---|---|\n");
            for (name, setting) in &settings {
                _ = writeln!(text, "| `{name}` | `{}` | {} |", setting["default"], meaning(setting));
            }
        }
        text
    });
}

fn meaning(setting: &Value) -> String {
    let list = |key: &str| setting[key].as_array().into_iter().flatten().filter_map(Value::as_str);
    let choices =
        list("enum").zip(list("markdownEnumDescriptions")).map(|(name, words)| format!("<br>`{name}`: {words}"));
    setting["markdownDescription"].as_str().expect("a description").to_owned() + &choices.collect::<String>()
}

fn groups() -> Vec<Group> {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = generator.into_root_schema_for::<Settings>().to_value();
    let defaults = serde_json::to_value(Settings::default()).expect("JSON");
    assert_eq!(defaults.as_object().map(Map::len), Some(GROUPS.len()), "each group needs a title");
    let group = |(group, title)| {
        let members = schema["properties"][group]["properties"].as_object().expect("a group of settings");
        let setting =
            |(name, schema): (&String, _)| (format!("{group}.{name}"), declaration(schema, &defaults[group][name]));
        Group { title, settings: members.iter().map(setting).collect() }
    };
    GROUPS.into_iter().map(group).chain([extension_group()]).collect()
}

fn declaration(schema: &Value, default: &Value) -> Value {
    let words = |schema: &Value| schema["description"].as_str().expect("a doc comment").replace('\n', " ");
    let mut setting = json!({"markdownDescription": words(schema), "default": default});
    for key in ["type", "minimum"] {
        schema.get(key).inspect(|&value| setting[key] = value.clone());
    }
    for key in ["items", "additionalProperties"] {
        schema.get(key).inspect(|value| setting[key] = json!({"type": value["type"]}));
    }
    if let Some(choices) = schema["oneOf"].as_array() {
        setting["type"] = json!("string");
        setting["enum"] = choices.iter().map(|choice| choice["const"].clone()).collect();
        setting["markdownEnumDescriptions"] = choices.iter().map(words).collect();
    }
    setting
}

/// The server ignores these.
fn extension_group() -> Group {
    let path = json!({
        "type": "string",
        "default": "",
        "scope": "machine-overridable",
        "markdownDescription": "The `mir-lsp` binary to run: a path, or a name on `PATH`. If empty, the bundled one. \
            An untrusted workspace cannot set it.",
    });
    let trace = json!({
        "type": "string",
        "default": "off",
        "enum": ["off", "messages", "verbose"],
        "markdownDescription": "How much of the protocol's traffic to log while the log's level is Trace.",
    });
    let marks = json!({
        "type": "boolean",
        "default": true,
        "markdownDescription": "Mark the lines that make the bottleneck of the loop under the cursor.",
    });
    let source = json!({
        "type": "boolean",
        "default": true,
        "markdownDescription": "While a source file is in sight, highlight its line and that line's instructions together.",
    });
    let settings = vec![
        ("editor.highlightSource".into(), source),
        ("editor.markBottleneck".into(), marks),
        ("server.path".into(), path),
        ("trace.server".into(), trace),
    ];
    Group { title: "VS Code extension", settings }
}

fn check(file: &str, derive: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file);
    let old = std::fs::read_to_string(&path).expect("a checkout").replace("\r\n", "\n");
    let new = derive(&old);
    if new != old && std::env::var_os("UPDATE_EXPECT").is_some() {
        return std::fs::write(path, new).expect("a file that can be written");
    }
    let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().to_string();
    assert!(new == old, "{file} has drifted from the settings; run with UPDATE_EXPECT=1\n{diff}");
}

#[test]
fn the_server_passes_over_the_settings_of_the_extension() {
    for (name, schema) in extension_group().settings {
        assert_eq!(Settings::default().with(&json!({&name: schema["default"]})).1, [""; 0]);
    }
}
