//! The language server. It answers each message in turn, on one thread.

mod diagnostics;
mod protocol;
mod requests;
mod workspace;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use protocol::{Lines, Parameters, TOKEN_MODIFIERS, TOKEN_TYPES, file_of};
use workspace::Workspace;

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": ["(", ":", "'"] },
        "signatureHelpProvider": { "triggerCharacters": [" "] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "inlayHintProvider": true,
        "codeActionProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
        },
    })
}

pub fn serve() -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start()?;
    let about = json!({ "name": "clsl", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    let Parameters { root_uri, workspace_folders, .. } = serde_json::from_value(parameters)?;
    let roots = workspace_folders.into_iter().flatten().map(|folder| folder.uri).chain(root_uri);
    let mut workspace = Workspace::new(roots.map(|uri| file_of(&uri).into()).collect());
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                connection.sender.send(answer(&mut workspace, request).into())?
            }
            Message::Notification(notification) if notification.method == "exit" => {
                return Err("it was not shut down first".into());
            }
            Message::Notification(notification) => take_note(&mut workspace, notification),
            Message::Response(_) => {}
        }
        // Send diagnostics only when no messages are waiting, since a waiting edit would make them out of date.
        while connection.receiver.is_empty()
            && let Some(report) = workspace.next_report()
        {
            connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".into(), report).into())?;
        }
    }
    drop(connection);
    Ok(threads.join()?)
}

fn answer(workspace: &mut Workspace, Request { id, method, params }: Request) -> Response {
    let parameters = match serde_json::from_value::<Option<Parameters>>(params) {
        Ok(parameters) => parameters.unwrap_or_default(),
        Err(error) => {
            return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string());
        }
    };
    let (code, message) = match panic::catch_unwind(AssertUnwindSafe(|| {
        workspace.answer(&method, &parameters)
    })) {
        Ok(Ok(result)) => return Response::new_ok(id, result),
        Ok(Err(refusal)) => refusal,
        Err(_) => (ErrorCode::InternalError, "this is a fault in clsl: please report it".into()),
    };
    Response::new_err(id, code as i32, message)
}

fn take_note(workspace: &mut Workspace, Notification { method, params }: Notification) {
    let Ok(Parameters { text_document: document, content_changes, .. }) =
        serde_json::from_value(params)
    else {
        return;
    };
    match method.as_str() {
        "textDocument/didOpen" => workspace.set_text(&document.uri, Some(document.text.into())),
        "textDocument/didClose" => workspace.set_text(&document.uri, None),
        "textDocument/didChange" => {
            let mut text = workspace.project.text(&file_of(&document.uri)).unwrap_or_default();
            for change in content_changes {
                let range =
                    change.range.map_or(0..text.len(), |span| Lines::new(text.clone()).range(span));
                text = [&text[..range.start], &change.text, &text[range.end..]].concat().into();
            }
            workspace.set_text(&document.uri, Some(text));
        }
        "textDocument/didSave" => workspace.forget_files(),
        "workspace/didChangeWatchedFiles" => {
            workspace.project.cargo = Default::default();
            workspace.forget_files();
        }
        _ => {}
    }
}
