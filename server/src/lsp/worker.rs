//! Puts a request to a worker thread, and tells cancelled, overtaken and panicked work apart.

use std::time::Duration;

use mir_db::{Cancel, Interrupted};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams, Url};

use super::session::Server;
use super::snapshot::Snapshot;

/// A request that an edit overtakes has this long to finish, so that only slow work is thrown away.
const GRACE: Duration = Duration::from_millis(100);

impl Server {
    /// Answers from the file as it is now, on a worker thread. A file that is not open has no answer.
    pub(super) async fn query<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Snapshot, &Cancel) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some((snapshot, mut changes)) = self.session().snapshot(uri) else { return Ok(None) };
        let overtaken = async {
            _ = changes.changed().await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            biased;
            result = on_worker(move |cancel| work(&snapshot, cancel)) => result,
            () = overtaken => Err(Error::content_modified()),
        }
    }

    /// [`Self::query`] about one position.
    pub(super) async fn query_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        work: impl FnOnce(&Snapshot, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.query(&at.text_document.uri, move |file, _| work(file, at.position)).await
    }
}

/// The answer to a sound request that cannot be met.
pub(super) fn failed(reason: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: reason.into(), data: None }
}

/// Dropping the future, as tower-lsp does on `$/cancelRequest`, stops the work at its next checkpoint.
pub(super) async fn on_worker<T: Send + 'static>(work: impl FnOnce(&Cancel) -> T + Send + 'static) -> Result<T> {
    struct CancelOnDrop(Cancel);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }
    let guard = CancelOnDrop(Cancel::default());
    let cancel = guard.0.clone();
    match tokio::task::spawn_blocking(move || cancel.run(|| work(&cancel))).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(Interrupted::Panicked(cause))) => Err(Error { message: cause.into(), ..Error::internal_error() }),
        Ok(Err(Interrupted::Cancelled)) | Err(_) => Err(Error::request_cancelled()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_costs_its_own_request_alone() {
        let failed = on_worker::<()>(|_| panic!("a bug")).await.unwrap_err();
        assert_eq!((failed.code, &*failed.message), (ErrorCode::InternalError, "a bug"));
        assert_eq!(on_worker(|_| 7).await, Ok(7));
    }
}
