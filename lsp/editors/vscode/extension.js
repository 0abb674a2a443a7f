// Connects VS Code to forereview-lsp. All the logic is in the server.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

const getSettings = () => vscode.workspace.getConfiguration("forereview");
const getOptions = () => ({ reviewOnSave: getSettings().get("reviewOnSave"), askReason: true });

// The library registers the server's commands. The palette calls them with no argument.
function executeCommand(command, args, next) {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return next(command, args.length === 0 && uri?.scheme === "file" ? [uri.toString()] : args);
}

async function askReason({ prompt }) {
  return (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true })) ?? null;
}

function sendSettings(change) {
  if (change.affectsConfiguration("forereview") && client.isRunning()) {
    client.sendNotification("workspace/didChangeConfiguration", { settings: { forereview: getOptions() } });
  }
}

exports.activate = async (context) => {
  // The default cwd is the workspace, where a relative path (on Windows, a bare name) would be resolved.
  const server = { command: getSettings().get("serverPath"), options: { cwd: context.extensionPath } };
  client = new LanguageClient("forereview", "forereview", server, {
    documentSelector: [{ scheme: "file" }],
    initializationOptions: getOptions,
    middleware: { executeCommand },
  });
  context.subscriptions.push(
    client.onRequest("forereview/askReason", askReason),
    vscode.workspace.onDidChangeConfiguration(sendSettings),
  );
  await client.start();
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
