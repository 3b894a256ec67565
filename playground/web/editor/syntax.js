// Makes the compiler's reader CodeMirror's parser, so that both agree on what is a comment, a string or a parenthesis.

import { Language, defineLanguageFacet, indentService, languageDataProp } from "@codemirror/language";
import { NodeProp, NodeSet, NodeType, Parser, Tree } from "@lezer/common";
import { styleTags, tags } from "@lezer/highlight";

/** The highlighting of each class of `src/syntax.rs`. A symbol gets its colour later, from what it means. */
const CLASSES = {
  Open: tags.paren,
  Close: tags.paren,
  Prefix: tags.meta,
  Keyword: tags.atom,
  Symbol: tags.name,
  Number: tags.number,
  String: tags.string,
  LineComment: tags.lineComment,
  BlockComment: tags.blockComment,
};

const data = defineLanguageFacet({
  commentTokens: { line: ";;" },
  closeBrackets: { brackets: ["(", '"'] },
  wordChars: "-+*/<>=!?&:",
});

const NAMES = ["Source", ...Object.keys(CLASSES)];

const nodeSet = new NodeSet(NAMES.map((name, id) => NodeType.define({ id, name, top: id === 0 }))).extend(
  styleTags(CLASSES),
  NodeProp.closedBy.add({ Open: ["Close"] }),
  NodeProp.openedBy.add({ Close: ["Open"] }),
  languageDataProp.add({ Source: data }),
);

/** Its tree is flat. CodeMirror matches parentheses by counting them among their siblings. */
class Reader extends Parser {
  constructor(compiler) {
    super();
    this.compiler = compiler;
  }

  createParse(input) {
    const advance = () => {
      const pieces = this.compiler.ask({ pieces: { source: input.read(0, input.length) } });
      // Each node is four numbers, of which the last counts those of itself and its children.
      const buffer = pieces.flatMap(([name, from, to]) => [NAMES.indexOf(name), from, to, 4]);
      return Tree.build({ buffer, nodeSet, topID: 0, length: input.length });
    };
    return { advance, parsedPos: input.length, stoppedAt: null, stopAt() {} };
  }
}

/** The language, with the formatter's indentation for each new line. `compiler` is on the page's own thread. */
export function clsl(compiler) {
  return [
    new Language(data, new Reader(compiler), [], "clsl"),
    indentService.of(({ state }, at) => compiler.ask({ indent: { before: state.sliceDoc(0, at) } })),
  ];
}
