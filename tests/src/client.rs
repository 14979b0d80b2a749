//! A strict client. Every wait has a timeout. A reply that nobody asked for fails the test, and so does a message for
//! the user, or a logged panic, that the test did not examine.

use std::collections::{BTreeSet, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::{Value, json};

/// Far longer than anything takes, even on a busy machine. It only keeps a hang from lasting.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Client {
    /// The server's capabilities.
    pub offered: Value,
    /// The answer to `workspace/configuration`.
    pub configuration: Value,
    /// The edits that the server has asked for.
    pub applied: Vec<Value>,
    /// The parameters of each `window/showDocument`.
    pub shown: Vec<Value>,
    /// The methods of the requests that the server has made.
    pub asked: Vec<String>,
    child: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    log: Option<JoinHandle<String>>,
    unexamined: VecDeque<Value>,
    unanswered: BTreeSet<i64>,
    next_id: i64,
    pub(crate) opened: usize,
}

/// A client like VS Code, except that diagnostics are pushed to it and it does not answer for settings.
pub fn full_capabilities() -> Value {
    json!({
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1, 2]}},
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
                "completion": {
                    "completionItem": {"snippetSupport": true},
                    "completionItemKind": {"valueSet": Vec::from_iter(1..=25)},
                },
                "signatureHelp": {
                    "signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}, "activeParameterSupport": true},
                },
                "rename": {"prepareSupport": true},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            },
            "workspace": {"workspaceEdit": {"documentChanges": true}, "applyEdit": true},
            "window": {"showDocument": {"support": true}},
    })
}

impl Client {
    /// An initialized server.
    pub fn start() -> Self {
        Self::with_settings(Value::Null)
    }

    /// The same with initialization options, such as `{"hints": {"reuse": true}}`.
    pub fn with_settings(settings: Value) -> Self {
        let mut client = Self::spawn();
        client.initialize(full_capabilities(), settings);
        client
    }

    /// The same with these hint families switched off, and any further `settings`.
    pub fn without_hints(families: &[&str], mut settings: Value) -> Self {
        families.iter().for_each(|family| settings["hints"][family] = json!(false));
        Self::with_settings(settings)
    }

    /// A server that has been told nothing yet.
    pub fn spawn() -> Self {
        Self::spawn_with(&[])
    }

    /// [`Self::start`] for another build of the server.
    pub fn start_program(program: &Path) -> Self {
        let mut client = Self::spawn_program(program, &[]);
        client.initialize(full_capabilities(), Value::Null);
        client
    }

    pub fn spawn_with(flags: &[&str]) -> Self {
        Self::spawn_program(crate::binary(), flags)
    }

    fn spawn_program(program: &Path, flags: &[&str]) -> Self {
        let mut command = Command::new(program);
        command.args(flags).arg("--stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // As under a git hook. The server must not take it for a file's repository.
        command.env("GIT_DIR", "/no/repository");
        command.env("XDG_CACHE_HOME", crate::binary().with_file_name("test-cache"));
        let mut child = command.spawn().expect("the server starts");
        let (output, mut errors) = (child.stdout.take().expect("a pipe"), child.stderr.take().expect("a pipe"));
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || frames(output).try_for_each(|message| sender.send(message)));
        let log = thread::spawn(move || std::io::read_to_string(&mut errors).unwrap_or_default());
        Self {
            offered: Value::Null,
            configuration: Value::Null,
            applied: Vec::new(),
            shown: Vec::new(),
            asked: Vec::new(),
            input: child.stdin.take(),
            child,
            messages,
            log: Some(log),
            unexamined: VecDeque::new(),
            unanswered: BTreeSet::new(),
            next_id: 0,
            opened: 0,
        }
    }

    pub fn initialize(&mut self, capabilities: Value, settings: Value) {
        let params = json!({"capabilities": capabilities, "initializationOptions": settings});
        self.offered = self.request("initialize", params)["capabilities"].take();
        self.notify("initialized", json!({}));
    }

    /// Replaces the editor's settings.
    pub fn configure(&mut self, settings: Value) {
        self.notify("workspace/didChangeConfiguration", json!({"settings": {"mir-lsp": settings}}));
    }

    /// A figure from the server's status on Linux, such as `VmHWM` for its peak memory.
    pub fn memory_kilobytes(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).expect("Linux");
        status
            .lines()
            .find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse().ok())
            .expect("the field")
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_mut().expect("an open input").write_all(bytes).expect("the server reads");
    }

    pub fn send_frame(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_frame(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Sends a request without waiting for its reply.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.next_id += 1;
        self.unanswered.insert(self.next_id);
        self.send_frame(&json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}).to_string());
        self.next_id
    }

    /// The result or the error.
    pub fn reply(&mut self, id: i64) -> Result<Value, Value> {
        let mut reply = self.wait_for(|message| message["id"] == id);
        reply.get_mut("result").map(Value::take).ok_or_else(|| reply["error"].take())
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send(method, params);
        self.reply(id)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    /// The parameters of the next notification of this kind.
    pub fn notification(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)["params"].take()
    }

    /// Waits until the server has made a request of this kind, and forgets it.
    pub fn expect_request(&mut self, method: &str) {
        while !self.asked.iter().any(|asked| asked == method) {
            assert!(self.receive(), "the server ended without asking for {method}");
        }
        self.asked.retain(|asked| asked != method);
    }

    /// The first reply or notification that `wanted` admits.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut checked = 0;
        loop {
            if let Some(index) = (checked..self.unexamined.len()).find(|&index| wanted(&self.unexamined[index])) {
                return self.unexamined.remove(index).expect("a message");
            }
            checked = self.unexamined.len();
            assert!(self.receive(), "the server ended; unexamined: {:?}", self.unexamined);
        }
    }

    /// As when the editor dies.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end, and returns its exit code.
    pub fn exit_code(&mut self) -> i32 {
        while self.receive() {}
        self.child.wait().expect("the server ends").code().expect("an exit code")
    }

    /// Takes in one message. Returns false if the server has closed its output.
    fn receive(&mut self) -> bool {
        let message = match self.messages.recv_timeout(TIMEOUT) {
            Ok(message) => message,
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("the server is silent; unexamined: {:?}", self.unexamined),
        };
        match (message["method"].as_str(), message["id"].as_i64()) {
            (Some(method), Some(id)) => {
                let result = match method {
                    "workspace/configuration" => json!([self.configuration]),
                    "window/showDocument" => {
                        self.shown.push(message["params"].clone());
                        json!({"success": true})
                    }
                    _ => Value::Null,
                };
                self.asked.push(method.to_owned());
                self.applied.extend(message["params"].get("edit").cloned());
                // The server may have ended since it asked.
                let body = json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string();
                _ = self.input.as_mut().map(|input| write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()));
            }
            (_, id) => {
                assert!(id.is_none_or(|id| self.unanswered.remove(&id)), "a reply that nobody waits for: {message}");
                self.unexamined.push_back(message);
            }
        }
        true
    }

    fn finish(&mut self) {
        if self.child.try_wait().expect("a status").is_none() {
            assert_eq!(self.request("shutdown", Value::Null), Value::Null);
            self.notify("exit", Value::Null);
            assert_eq!(self.exit_code(), 0);
            assert!(self.unanswered.is_empty(), "never answered: {:?}", self.unanswered);
        }
        self.unexamined.retain(|message| message["method"] != "textDocument/publishDiagnostics");
        assert!(self.unexamined.is_empty(), "unexamined: {:?}", self.unexamined);
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        assert!(!log.contains("panicked"), "{log}");
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if thread::panicking() {
            _ = self.child.kill();
            _ = self.child.wait();
        } else {
            self.finish();
        }
    }
}

fn frames(output: ChildStdout) -> impl Iterator<Item = Value> {
    let mut output = BufReader::new(output);
    std::iter::from_fn(move || {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            output.read_line(&mut header).ok().filter(|&length| length > 0)?;
        }
        let length = header.strip_prefix("Content-Length: ").and_then(|length| length.trim().parse().ok());
        let mut body = vec![0; length.unwrap_or_else(|| panic!("not a frame: {header:?}"))];
        output.read_exact(&mut body).ok()?;
        Some(serde_json::from_slice(&body).expect("JSON"))
    })
}
