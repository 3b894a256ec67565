// Connects VS Code to `clsl lsp`, for shader files and for `clsl!` in Rust files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SHADERS = { scheme: "file", language: "clsl" };
const RUST = { scheme: "file", language: "rust" };

// VS Code takes these from one extension for each file. In a Rust file, that must stay rust-analyzer.
const ONLY_FOR_SHADERS = ["textDocument/formatting", "textDocument/semanticTokens"];

const EXPANSION = vscode.Uri.parse("clsl-expansion:expansion.clsl");

// A promise of the client, or of `undefined` if it could not start. It is unset until a file needs it.
let started;

function activate(context) {
  const output = vscode.window.createOutputChannel("clsl", { log: true });
  const watcher = vscode.workspace.createFileSystemWatcher("**/{*.clsl,*.rs,Cargo.toml}");

  // A Rust project with no shaders never starts the server, and needs no `clsl` command.
  const startFor = (document) => {
    if (!started && vscode.workspace.isTrusted && hasShaderCode(document)) {
      started = start(output, watcher);
    }
  };
  const startForOpenFiles = () => vscode.workspace.textDocuments.forEach(startFor);
  const restart = async () => {
    await deactivate();
    startForOpenFiles();
  };

  let expansion = "";
  const expansionChanged = new vscode.EventEmitter();
  const expandMacro = async (client, editor) => {
    const position = client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    const answer = await client.sendRequest("clsl/expand", position);
    if (!answer) {
      vscode.window.showInformationMessage("The cursor is not in a macro call that clsl can expand.");
      return;
    }
    expansion = answer.expansion;
    expansionChanged.fire(EXPANSION);
    await vscode.window.showTextDocument(EXPANSION, {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
    });
  };

  context.subscriptions.push(
    output,
    watcher,
    expansionChanged,
    vscode.workspace.registerTextDocumentContentProvider(EXPANSION.scheme, {
      onDidChange: expansionChanged.event,
      provideTextDocumentContent: () => expansion,
    }),
    editorCommand("clsl.expandMacro", expandMacro),
    editorCommand("clsl.format", format),
    vscode.commands.registerCommand("clsl.restartServer", restart),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidSaveTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(startForOpenFiles),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("clsl.path")) restart();
    }),
  );
  startForOpenFiles();
}

async function deactivate() {
  const stopping = started;
  started = undefined;
  await (await stopping)?.dispose();
}

function hasShaderCode(document) {
  const is = (filter) => vscode.languages.match(filter, document) > 0;
  return is(SHADERS) || (is(RUST) && document.getText().includes("clsl!"));
}

async function start(outputChannel, watcher) {
  const command = vscode.workspace.getConfiguration("clsl").get("path") || "clsl";
  const client = new LanguageClient(
    "clsl",
    "clsl",
    { command, args: ["lsp"] },
    { documentSelector: [SHADERS, RUST], synchronize: { fileEvents: watcher }, outputChannel },
  );
  for (const method of ONLY_FOR_SHADERS) {
    const feature = client.getFeature(method);
    const initialize = feature.initialize.bind(feature);
    feature.initialize = (capabilities) => initialize(capabilities, [SHADERS]);
  }
  try {
    await client.start();
    return client;
  } catch {
    vscode.window.showErrorMessage(
      `Cannot run "${command} lsp". Install the clsl command, or set clsl.path to its path.`,
    );
    return undefined;
  }
}

// Registers a command that needs the running server and the active editor.
function editorCommand(name, action) {
  return vscode.commands.registerCommand(name, async () => {
    const editor = vscode.window.activeTextEditor;
    const client = await started;
    if (!client?.isRunning()) {
      vscode.window.showErrorMessage("The clsl language server is not running.");
    } else if (editor) {
      await action(client, editor);
    }
  });
}

// Indents the shader code of a file. In a Rust file, "Format Document" runs rustfmt instead.
async function format(client, editor) {
  const { version } = editor.document;
  const edits = await client.sendRequest("textDocument/formatting", {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document),
    options: { tabSize: 2, insertSpaces: true },
  });
  if (!edits) {
    vscode.window.showErrorMessage("clsl cannot format this file until its syntax errors are fixed.");
  } else if (editor.document.version === version) {
    await editor.edit((builder) => {
      for (const { range, newText } of edits) {
        builder.replace(client.protocol2CodeConverter.asRange(range), newText);
      }
    });
  }
}

module.exports = { activate, deactivate };
