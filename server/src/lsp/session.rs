//! The server's state, and the notifications that change it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mir_db::{Document, Options};
use serde_json::Value;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::*;

use super::capabilities::ClientCapabilities;
use super::dumps::Dump;
use super::open_file::{OpenFile, TooLarge};
use super::snapshot::Snapshot;
use super::trust::{self, ForeignFolders, Trust};
use super::uris;
use crate::heap;
use crate::interruption::ScratchFolder;
use crate::llvm::Llvm;
use crate::settings::{SECTION, Settings};

#[derive(Clone)]
pub(super) struct Server {
    pub(super) client: Client,
    session: Arc<Mutex<Session>>,
}

pub(super) struct Session {
    pub(super) capabilities: ClientCapabilities,
    /// The flags and the initialization options, which the editor's settings are laid over.
    base: Settings,
    pub(super) settings: Arc<Settings>,
    pub(super) options: Arc<Options>,
    /// Relative paths in settings start here.
    pub(super) root: PathBuf,
    foreign_folders: ForeignFolders,
    pub(super) trust: Trust,
    /// What `--llvm` or `--settings` names.
    flagged_llvm: PathBuf,
    /// The user's own, if it is there and may be run.
    pub(super) llvm: Option<Llvm>,
    pub(super) warned: BTreeSet<String>,
    /// Errors in the initialization options, which cannot be shown until the client is ready.
    early_errors: Vec<String>,
    pub(super) files: BTreeMap<Url, OpenFile>,
    pub(super) dumps: BTreeMap<PathBuf, Dump>,
    /// Where the texts that the client is asked to show are written.
    pub(super) scratch: Option<ScratchFolder>,
}

impl Session {
    /// Returns what is wrong with the settings.
    fn adopt(&mut self, mut settings: Settings) -> Vec<String> {
        self.settings = Arc::new(settings.clone());
        settings.target.descriptions.iter_mut().for_each(|path| *path = self.root.join(&*path));
        let found = self.admitted_llvm(&settings);
        let refusal = found.as_ref().and_then(|found| Some(format!("{:#}", found.as_ref().err()?)));
        let llvm = found.and_then(Result::ok);
        if llvm != self.llvm {
            self.files.values_mut().for_each(|file| file.llc_results = Default::default());
        }
        self.llvm = llvm;
        let (options, mut errors) = settings.options(self.llvm.as_ref());
        let news = refusal.into_iter().chain(self.llvm.iter().filter_map(Llvm::has_moved_on));
        errors.extend(news.filter(|message| self.warned.insert(message.clone())));
        self.options = Arc::new(options);
        self.files.values_mut().for_each(|file| file.set_options(&self.options));
        errors
    }

    /// `None` if none is named, or no program may start.
    fn admitted_llvm(&self, settings: &Settings) -> Option<anyhow::Result<Llvm>> {
        if self.trust == Trust::Refused {
            return None;
        }
        // The server's own command line is the user's.
        let trust = if settings.llvm.path == self.flagged_llvm { Trust::Given } else { self.trust };
        let found = settings.llvm.find(&self.root)?;
        Some(found.and_then(|llvm| trust.admit(llvm, &settings.llvm.expanded_path(), &self.foreign_folders)))
    }

    pub(super) fn snapshot(&mut self, uri: &Url) -> Option<(Snapshot, watch::Receiver<()>)> {
        let file = self.files.get_mut(uri)?;
        let (text, document) = file.current(self.settings.cost.baseline);
        let snapshot = Snapshot {
            uri: uri.clone(),
            version: file.version,
            text,
            document,
            capabilities: self.capabilities,
            settings: self.settings.clone(),
            llvm: self.llvm.clone(),
            root: self.root.clone(),
            is_distrusted: self.trust == Trust::Refused,
            pass_output: file.llc_results.pass.clone(),
            erasure: file.erasure,
        };
        Some((snapshot, file.watch()))
    }
}

impl Server {
    pub(super) fn new(client: Client, base: Settings) -> Self {
        let session = Session {
            capabilities: ClientCapabilities::default(),
            settings: Arc::new(base.clone()),
            flagged_llvm: base.llvm.path.clone(),
            base,
            options: Arc::default(),
            root: PathBuf::new(),
            foreign_folders: ForeignFolders::default(),
            trust: Trust::default(),
            llvm: None,
            warned: BTreeSet::new(),
            early_errors: Vec::new(),
            files: BTreeMap::new(),
            dumps: BTreeMap::new(),
            scratch: None,
        };
        Self { client, session: Arc::new(Mutex::new(session)) }
    }

    /// Only the thread that reads messages takes this lock, and never across an `await`.
    pub(super) fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn start(&self, params: &InitializeParams) -> ServerCapabilities {
        let mut session = self.session();
        session.capabilities =
            ClientCapabilities::new(params.capabilities.experimental.as_ref().unwrap_or(&Value::Null));
        session.root = params.root_uri.as_ref().and_then(|uri| uri.to_file_path().ok()).unwrap_or_default();
        let folders = params.workspace_folders.iter().flatten().flat_map(|it| it.uri.to_file_path());
        folders.for_each(|folder| _ = session.foreign_folders.add(&folder));
        let mut given = params.initialization_options.clone().unwrap_or_default();
        session.trust = given.as_object_mut().and_then(|all| all.remove(trust::KEY)?.as_bool()).into();
        let (base, mut errors) = session.base.with(&given);
        session.base = base.clone();
        errors.extend(session.adopt(base));
        session.early_errors = errors;
        session.capabilities.offer()
    }

    pub(super) fn started(&self) {
        let errors = std::mem::take(&mut self.session().early_errors);
        self.warn(errors);
        self.ask_for_settings();
        tokio::spawn(self.clone().watch_stored());
    }

    /// A client either sends its settings, perhaps with those of its other servers, or expects to be asked.
    pub(super) fn settings_changed(&self, mut settings: Value) {
        if let Some(sections) = settings.as_object_mut() {
            sections.retain(|key, _| Settings::owns(key));
        }
        let is_empty = settings.is_null() || settings.as_object().is_some_and(|all| all.is_empty());
        if !(is_empty && self.ask_for_settings()) {
            self.configure(&settings);
        }
    }

    fn ask_for_settings(&self) -> bool {
        let can_ask = self.session().capabilities.answers_configuration;
        let server = self.clone();
        can_ask.then(|| {
            tokio::spawn(async move {
                let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
                match server.client.configuration(vec![item]).await.as_deref() {
                    Ok([settings]) if !settings.is_null() => server.configure(settings),
                    other => log::debug!("the client gave no settings: {other:?}"),
                }
            })
        });
        can_ask
    }

    fn configure(&self, changes: &Value) {
        let mut session = self.session();
        let (settings, mut errors) = session.base.with(changes);
        if settings != *session.settings {
            errors.extend(session.adopt(settings));
            let open: Vec<_> = session.files.keys().cloned().collect();
            drop(session);
            self.refresh(&open);
        }
        self.warn(errors);
    }

    pub(super) fn add_folders(&self, added: Vec<WorkspaceFolder>) {
        for folder in added.iter().flat_map(|it| it.uri.to_file_path()) {
            self.distrust(|foreign| foreign.add(&folder));
        }
    }

    /// `add` returns whether it added a folder, which the LLVM in use may lie in.
    fn distrust(&self, add: impl FnOnce(&mut ForeignFolders) -> bool) {
        let mut session = self.session();
        if session.trust == Trust::Unknown && add(&mut session.foreign_folders) && session.llvm.is_some() {
            let settings = (*session.settings).clone();
            if matches!(session.admitted_llvm(&settings), Some(Err(_))) {
                let errors = session.adopt(settings);
                let files: Vec<_> = session.files.keys().cloned().collect();
                drop(session);
                self.warn(errors);
                self.refresh(&files);
            }
        }
    }

    pub(super) fn open(&self, item: TextDocumentItem) {
        if let Ok(path) = uris::path(&item.uri) {
            self.distrust(|foreign| foreign.add_around(&path));
        }
        let mut session = self.session();
        let file =
            OpenFile::new(item.text.into(), item.version, session.capabilities.encoding, session.options.clone());
        let result = file.map(|file| _ = session.files.insert(item.uri.clone(), file));
        drop(session);
        tokio::spawn(self.clone().update_stored(item.uri.clone()));
        self.text_changed(item.uri, result, false);
    }

    pub(super) fn change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        let result = self.session().files.get_mut(&uri).map(|file| file.change(version, params.content_changes));
        match result {
            Some(result) => self.text_changed(uri, result, true),
            None => log::warn!("an edit of {uri}, which is not open, is ignored"),
        }
    }

    fn text_changed(&self, uri: Url, result: Result<(), TooLarge>, is_edit: bool) {
        if result.is_ok() {
            return self.check_soon(&uri, is_edit);
        }
        let name = uris::original(&uri);
        self.warn([format!("{name} is not analysed: it is larger than the limit of {} MiB", Document::MAX_LEN >> 20)]);
        self.close(uri);
    }

    pub(super) fn save(&self, uri: Url) {
        if let Some(file) = self.session().files.get_mut(&uri) {
            let document = file.document().clone();
            file.baselines.save(document);
        }
        self.run_llc_soon(&uri);
        self.refresh(&[uri]);
    }

    pub(super) fn close(&self, uri: Url) {
        let mut session = self.session();
        if session.files.remove(&uri).is_some() && !session.capabilities.pulls_diagnostics {
            let client = self.client.clone();
            tokio::spawn(async move { client.publish_diagnostics(uri, Vec::new(), None).await });
        }
        heap::trim_soon();
    }

    /// Brings the client up to date after a change that it cannot see in the text.
    pub(super) fn refresh(&self, files: &[Url]) {
        for uri in files {
            self.session().files.get(uri).inspect(|file| file.outdate());
            self.check_soon(uri, false);
        }
        let capabilities = self.session().capabilities;
        let client = self.client.clone();
        tokio::spawn(async move {
            tokio::join!(
                async { capabilities.refreshes_hints && client.inlay_hint_refresh().await.is_ok() },
                async { capabilities.refreshes_lenses && client.code_lens_refresh().await.is_ok() },
                async { capabilities.refreshes_diagnostics && client.workspace_diagnostic_refresh().await.is_ok() },
            )
        });
    }
}
