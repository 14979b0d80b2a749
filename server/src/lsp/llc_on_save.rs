//! Runs the user's `llc` on a file when it is saved.

use std::sync::Arc;

use mir_db::LlcResult;
use tokio::task::JoinHandle;
use tower_lsp::lsp_types::Url;

use super::pass_output::PassOutput;
use super::session::Server;
use super::worker::on_worker;

impl Server {
    /// A later save ends the run. An edit does not, since a result holds for the functions that stay as they were.
    pub(super) fn run_llc_soon(&self, uri: &Url) {
        let mut session = self.session();
        let Some((llvm, file)) = session.llvm.clone().zip(session.files.get_mut(uri)) else { return };
        let document = file.document().clone();
        let earlier = file.llc_results.on_save.clone();
        let server = self.clone();
        let uri = uri.clone();
        file.llc_results.start(async move {
            let work = move |_: &_| (llvm.run_llc(&document, &earlier), llvm.has_moved_on());
            let Ok((llc_result, news)) = on_worker(work).await else { return };
            server.warn_once(news.into_iter().chain(llc_result.as_ref().err().map(|error| format!("{error:#}"))));
            if let Some(file) = server.session().files.get_mut(&uri) {
                file.llc_results.on_save = Arc::new(llc_result.unwrap_or_default());
            }
            server.refresh(&[uri]);
        });
    }
}

/// What the user's LLVM has made of a file.
#[derive(Default)]
pub(super) struct LlcResults {
    pub(super) on_save: Arc<LlcResult>,
    pub(super) as_test: Arc<LlcResult>,
    pub(super) pass: Option<Arc<PassOutput>>,
    running: Option<JoinHandle<()>>,
}

impl LlcResults {
    fn start(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        self.running.replace(tokio::spawn(work)).inspect(|earlier| earlier.abort());
    }
}

impl Drop for LlcResults {
    fn drop(&mut self) {
        self.running.as_ref().inspect(|run| run.abort());
    }
}
