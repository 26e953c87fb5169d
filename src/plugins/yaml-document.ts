import {
  Composer,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type CST,
  type Document,
  type DocumentOptions,
  type ParseOptions,
  type SchemaOptions,
} from 'yaml';

export const MAX_DEPTH = 64;

/** The one document in a text that has contents, if any. An error is about "it", and never quotes the text. */
export function soleDocument(
  text: string,
  options: DocumentOptions & ParseOptions & SchemaOptions,
): Document | undefined {
  const lines = new LineCounter();
  const documents: Document.Parsed[] = [];
  for (const document of new Composer({ ...options, logLevel: 'silent' }).compose(tokensOf(text, lines))) {
    const {
      errors: [error],
      contents,
    } = document;
    if (error) {
      const what = error.code.toLowerCase().replaceAll('_', ' ');
      throw new Error(`it is not valid YAML or JSON: ${what} on line ${lines.linePos(error.pos[0]).line}`);
    }
    if (contents && !(isScalar(contents) && contents.source === '')) documents.push(document);
    if (documents.length > 1) throw new Error('it holds more than one YAML document');
  }
  return documents[0];
}

/** Stops at the first token that is too deep, where the library would take seconds to run out of stack. */
function* tokensOf(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The document and a scalar are on the stack too.
    if (parser.stack.length > MAX_DEPTH + 2) throw new Error(`it is nested deeper than ${MAX_DEPTH} levels`);
  }
  yield* parser.end();
}
