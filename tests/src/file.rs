//! A file open in the client. Tests name a place by its text: `"ADD32rr"` is the start of the first `ADD32rr`, and
//! `"ADD32rr <|>%1"` is the start of the `%1` after it. Columns count UTF-16 units.

use serde_json::{Value, json};

use crate::Client;

const CURSOR: &str = "<|>";

pub struct File {
    pub uri: String,
    pub text: String,
    pub version: i64,
}

/// A file with one Skylake function, `f`, that has this body. Common indentation is removed.
pub fn x86_function(body: &str) -> String {
    let lines = body.lines().filter(|line| !line.trim().is_empty());
    let margin = lines.clone().map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    let body: String = lines.map(|line| format!("  {}\n", &line[margin..])).collect();
    format!(
        "# RUN: llc -mtriple=x86_64-- -mcpu=skylake %s\n---\nname: f\ntracksRegLiveness: true\nbody: |\n{body}...\n"
    )
}

impl File {
    /// `{"textDocument": …}`.
    pub fn params(&self) -> Value {
        json!({"textDocument": {"uri": self.uri}})
    }

    /// `{"textDocument": …, "position": …}`.
    #[track_caller]
    pub fn at(&self, place: &str) -> Value {
        json!({"textDocument": {"uri": self.uri}, "position": self.position(self.find(place))})
    }

    /// `{"textDocument": …, "range": …}` for the whole text.
    pub fn whole(&self) -> Value {
        json!({"textDocument": {"uri": self.uri}, "range": self.range(0..self.text.len())})
    }

    #[track_caller]
    pub fn find(&self, place: &str) -> usize {
        let start =
            self.text.find(&place.replace(CURSOR, "")).unwrap_or_else(|| panic!("no `{place}` in:\n{}", self.text));
        start + place.find(CURSOR).unwrap_or(0)
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> Value {
        json!({"start": self.position(range.start), "end": self.position(range.end)})
    }

    /// Fails if the position is not in the text.
    pub fn offset(&self, position: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| position[key].as_u64().expect("a position") as usize);
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<_> = self.text[start..].encode_utf16().take(column).collect();
        let before = String::from_utf16(&units).expect("whole characters");
        assert!(units.len() == column && !before.contains('\n'), "{position} is past the end of its line");
        start + before.len()
    }

    /// The text in a protocol range.
    pub fn slice(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    /// The text that a workspace edit would leave.
    pub fn edited(&self, edit: &Value) -> String {
        let mut result = self.text.clone();
        for edit in edit["documentChanges"][0]["edits"].as_array().expect("edits").iter().rev() {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            result.replace_range(range, text(&edit["newText"]));
        }
        result
    }

    /// The line of a protocol position, without its indentation.
    pub fn line(&self, position: &Value) -> &str {
        self.text.split('\n').nth(position["line"].as_u64().expect("a position") as usize).expect("a line").trim()
    }
}

impl Client {
    /// Opens `text` under a new URI.
    pub fn open(&mut self, text: &str) -> File {
        self.opened += 1;
        self.open_as(&format!("file:///tests/{}.mir", self.opened), text)
    }

    pub fn open_as(&mut self, uri: &str, text: &str) -> File {
        let item = json!({"uri": uri, "languageId": "llvm-mir", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        File { uri: uri.to_owned(), text: text.to_owned(), version: 1 }
    }

    pub fn edit(&mut self, file: &mut File, range: std::ops::Range<usize>, text: &str) {
        file.version += 1;
        let changes = json!([{"range": file.range(range.clone()), "text": text}]);
        let document = json!({"uri": file.uri, "version": file.version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        file.text.replace_range(range, text);
    }

    pub fn save(&mut self, file: &File) {
        self.notify("textDocument/didSave", file.params());
    }

    /// Replaces the first `old`.
    #[track_caller]
    pub fn replace(&mut self, file: &mut File, old: &str, new: &str) {
        let start = file.find(old);
        self.edit(file, start..start + old.len(), new);
    }

    /// Applies a workspace edit, as an editor would.
    pub fn apply(&mut self, file: &mut File, edit: &Value) {
        let change = &edit["documentChanges"][0];
        assert_eq!(change["textDocument"], json!({"uri": file.uri, "version": file.version}));
        for edit in change["edits"].as_array().expect("edits").iter().rev() {
            let range = file.offset(&edit["range"]["start"])..file.offset(&edit["range"]["end"]);
            self.edit(file, range, edit["newText"].as_str().expect("a text"));
        }
    }

    /// The diagnostics that are pushed for the file's current version. Each push can be waited for once.
    pub fn diagnostics(&mut self, file: &File) -> Vec<Value> {
        let is_current = |params: &Value| params["uri"] == file.uri && params["version"] == file.version;
        items(self.wait_for(|message| is_current(&message["params"]))["params"]["diagnostics"].take())
    }

    /// The same, each as ``code `marked text` message``.
    pub fn diagnostic_lines(&mut self, file: &File) -> Vec<String> {
        let line = |found: &Value| {
            format!(
                "{} `{}` {}",
                text(&found["code"]),
                file.slice(&found["range"]),
                text(&found["message"]).replace(['‘', '’'], "`")
            )
        };
        self.diagnostics(file).iter().map(line).collect()
    }

    /// Each line that has a hint, followed by `  « hint`.
    pub fn hints(&mut self, file: &File) -> String {
        let hints = items(self.request("textDocument/inlayHint", file.whole()));
        hints.iter().map(|hint| format!("{}  « {}\n", file.line(&hint["position"]), text(&hint["label"]))).collect()
    }

    /// The hint on the line of `place`; empty if it has none.
    #[track_caller]
    pub fn hint(&mut self, file: &File, place: &str) -> String {
        let line = file.position(file.find(place))["line"].take();
        let hints = items(self.request("textDocument/inlayHint", file.whole()));
        hints.iter().filter(|hint| hint["position"]["line"] == line).map(|hint| text(&hint["label"])).collect()
    }

    /// The Markdown of the hover at `place`; empty if there is none.
    #[track_caller]
    pub fn hover(&mut self, file: &File, place: &str) -> String {
        text(&self.request("textDocument/hover", file.at(place))["contents"]["value"]).to_owned()
    }

    #[track_caller]
    pub fn actions(&mut self, file: &File, place: &str) -> Vec<Value> {
        let (at, mut params) = (file.find(place), file.params());
        (params["range"], params["context"]) = (file.range(at..at), json!({"diagnostics": []}));
        items(self.request("textDocument/codeAction", params))
    }

    /// Applies the action at `place` whose title starts with `title`.
    #[track_caller]
    pub fn act(&mut self, file: &mut File, place: &str, title: &str) {
        let actions = self.actions(file, place);
        let action = actions.iter().find(|action| text(&action["title"]).starts_with(title));
        self.apply(file, &action.unwrap_or_else(|| panic!("no `{title}` in {actions:#?}"))["edit"]);
    }

    #[track_caller]
    pub fn command(&mut self, command: &str, arguments: Value) {
        self.request("workspace/executeCommand", json!({"command": command, "arguments": arguments}));
    }
}

#[track_caller]
fn items(list: Value) -> Vec<Value> {
    if let Value::Array(items) = list { items } else { panic!("not a list: {list}") }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
