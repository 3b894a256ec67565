// Tokenizes text with the library that VS Code uses, and checks the scope of each piece.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const { grammars } = require("../package.json").contributes;
const { wordPattern } = require("../language-configuration.json");

// This stands in for VS Code's grammar of Rust. It has the rules that compete with the injection.
const RUST = {
  scopeName: "source.rust",
  patterns: [
    { name: "comment.line.rust", match: "//.*" },
    { name: "string.quoted.rust", begin: '"', end: '"' },
    { name: "entity.name.function.macro.rust", match: "\\w+!" },
    { name: "keyword.rust", match: "\\b(fn|let)\\b" },
    { name: "variable.other.rust", match: "\\w+" },
  ],
};

const registry = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async (scope) => {
    const own = grammars.find((grammar) => grammar.scopeName === scope);
    return own ? require(path.join("..", own.path)) : RUST;
  },
  getInjections: (scope) =>
    grammars.filter((one) => one.injectTo?.includes(scope)).map((one) => one.scopeName),
});

// Gives each token's text and innermost scope, and the number of rules that are open at the end.
async function tokenize(scope, text) {
  const grammar = await registry.loadGrammar(scope);
  const tokens = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const result = grammar.tokenizeLine(line, state);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      tokens.push({ text: line.slice(startIndex, endIndex).trim(), scope: scopes.at(-1) });
    }
    state = result.ruleStack;
  }
  return { tokens, open: state.depth - 1 };
}

// Checks that each key of `expected` is a whole token, whose scope starts with the key's value.
async function check(scope, text, expected) {
  const { tokens, open } = await tokenize(scope, text);
  for (const [piece, start] of Object.entries(expected)) {
    const found = tokens.find((token) => token.text === piece)?.scope;
    assert.ok(found?.startsWith(start), `${piece} is ${found}, not ${start}`);
  }
  assert.equal(open, 0, "a rule is still open at the end of the text");
}

const inFile = (text, expected) => check("source.clsl", text, expected);
const inRust = (text, expected) => check("source.rust", text, expected);

test("a definition has its name, its types and its markers", () =>
  inFile("(define-shader glow :fragment ((uv :vec2) &uniform (map :sampler2d)) (LET* () +fog+))", {
    "define-shader": "storage.type",
    glow: "entity.name.function",
    ":fragment": "constant.other.keyword",
    ":vec2": "support.type",
    ":sampler2d": "support.type",
    "&uniform": "storage.modifier",
    "LET*": "keyword.control",
    "+fog+": "variable.other.constant",
  }));

test("a number is a whole token", async () => {
  for (const number of ["1", "-2.5", ".5", "1.", "1/2", "1e-3", "2d0", "#xFF", "#b101"]) {
    await inFile(`(f ${number})`, { [number]: "constant.numeric" });
  }
  await inFile("(1+ 2d-noise x-1 1.2.3)", {
    "1+": "keyword.operator",
    "2d-noise": "meta.symbol",
    "x-1": "meta.symbol",
    "1.2.3": "meta.symbol",
  });
});

test("a form's name is a keyword only when it is whole and first in its list", () =>
  inFile("(iffy block tint noise:value)", {
    iffy: "meta.symbol",
    block: "meta.symbol",
    tint: "meta.symbol",
    "noise:value": "meta.symbol",
  }));

test("block comments nest, and strings and characters hide a semicolon", () =>
  inFile('#| a #| b |#\nstill\n|# (f "x;\\"y" #\\; #\\" 7) ; done', {
    still: "comment.block",
    "x;": "string",
    "#\\;": "constant.character",
    7: "constant.numeric",
    "; done": "comment.line",
  }));

test("a file can have Rust's comments too", () =>
  inFile("(/ 6 /* a /* b */ hidden */ 3) // done", {
    "/": "keyword.operator",
    hidden: "comment.block",
    3: "constant.numeric",
    "// done": "comment.line",
  }));

test("both spellings of backquote are prefixes", () =>
  inFile("`(a ,b ,@c) ~(d) #'max", {
    "`": "keyword.operator.quote",
    "~": "keyword.operator.quote",
    ",@": "keyword.operator.quote",
    "#'": "keyword.operator.quote",
    max: "meta.symbol",
  }));

test("clsl! holds shader code with Rust's comments, and Rust follows it", () =>
  inRust(
    `clsl::clsl! {
       #![target(webgpu)]
       // It's a line }
       (define-macro twice (x) /* a /* b */ hidden */ ~(* 2 ,x 'slot)) ;
     }
     fn main() {}`,
    {
      "target(webgpu)": "meta.attribute",
      "// It's a line }": "comment.line",
      twice: "entity.name.function",
      hidden: "comment.block",
      "~": "keyword.operator.quote",
      slot: "meta.symbol",
      ";": "invalid",
      fn: "keyword.rust",
    },
  ));

test("a missing parenthesis ends at the macro's brace", () =>
  inRust("clsl! { (when (f 1}\nlet x", { 1: "constant.numeric", let: "keyword.rust" }));

test("a raw string in clsl! is spelled as a file is", () =>
  inRust('clsl!(r#"\n(defconstant +a+ 1 "Text.") ; it\'s one\n"#);\nfn', {
    defconstant: "storage.type",
    "Text.": "string",
    "; it's one": "comment.line",
    fn: "keyword.rust",
  }));

test("comments, strings and other macros stay Rust", async () => {
  const text = '// clsl! { (if\n"clsl! { (if" include_clsl!("a.clsl"); my_clsl! { (if 1) }';
  const { tokens } = await tokenize("source.rust", text);
  assert.deepEqual(tokens.filter((token) => !token.scope.endsWith(".rust")), []);
});

test("every token of the meadow's shaders has a scope", async () => {
  const folder = path.join(__dirname, "../../../demos/meadow/shaders");
  const names = fs.readdirSync(folder);
  assert.notEqual(names.length, 0);
  for (const name of names) {
    const text = fs.readFileSync(path.join(folder, name), "utf8");
    const { tokens, open } = await tokenize("source.clsl", text);
    assert.deepEqual(tokens.filter((token) => token.text && token.scope === "source.clsl"), [], name);
    assert.equal(open, 0, name);
  }
});

test("a word is a whole Lisp name without its prefix", () => {
  const words = "(let* ((a-b #'1+)) ~(,@*sun* noise:value :vec3))".match(new RegExp(wordPattern, "g"));
  assert.deepEqual(words, ["let*", "a-b", "1+", "*sun*", "noise:value", ":vec3"]);
});
