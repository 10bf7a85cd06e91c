import fc from "fast-check";

/** Few names, so that declarations shadow and clash. */
export const NAMES = ["a", "b", "c", "d", "e"];

/** A template literal whose holes are arbitraries. */
function text(strings, ...holes) {
  return fc.tuple(...holes).map((values) => String.raw({ raw: strings }, ...values));
}

const pick = fc.constantFrom;
const name = pick(...NAMES);
const kind = pick("var", "let", "const");
const end = pick(";", "\n", ";\n", " // note\n", ";\r\n");

const { statements } = fc.letrec((tie) => {
  const [value, statement, body, inner] = ["value", "statement", "statements", "inner"].map(tie);
  const block = text`{${body}}`;
  const pattern = fc.oneof(
    name,
    name,
    text`{${name}}`,
    text`{k: ${name} = ${value}, ...${name}}`,
    text`{${name} = ${value}}`,
    text`[${name}, , ${name} = ${value}]`,
  );
  const source = fc.oneof(value, text`[${value}, 1]`, text`{a: 1, k: ${value}}`);
  const depth = { depthIdentifier: "program", maxDepth: 4, depthSize: "medium" };
  const loopBody = fc.oneof(block, statement);

  return {
    value: fc.oneof(
      depth,
      fc.oneof(pick("1", "2", "0", "'text'", "null", "this", "/let a/.source", "`var b`"), name),
      text`log(${value})`,
      text`(${value} ${pick("===", "&&", "||", "??", ",")} ${value})`,
      text`(${name} ${pick("=", "=", "||=", "&&=", "??=", "-=")} ${value})`,
      text`(${pattern} = ${source})`,
      text`${name}++`,
      text`--${name}`,
      text`(4/${name})`,
      text`[${value}]`,
      text`({${name}, k: ${value}})`,
      text`call(${value})`,
      text`(${pattern} => ${value})`.map((it) => it.replace(/^\((.*?) =>/s, "(($1) =>")).map(withoutAwait),
      text`(function ${fc.oneof(name, pick(""))}() {${inner}})`,
      text`(class { static k = ${value.map(withoutAwait)}; m() {${inner}} })`,
      text`(/*await*/${value})`,
      text`eval("${name}${pick("", "++", " = 3")}")`,
    ),
    statement: fc.oneof(
      depth,
      fc.oneof(text`${value}${end}`, text`log(${name})${end}`, text`${kind} ${name} = ${value}${end}`),
      text`${kind} ${name} = ${value}${end}`,
      text`${kind} ${pattern} = ${source}, ${name} = ${value}${end}`,
      text`${pick("var", "let")} ${name}${end}`,
      text`${name}${pick("++", " = () => {}", " = class {}")}${end}`,
      // A value follows, since V8 departs from the standard in giving a function in a block a completion value.
      text`function${pick("", "", "*")} ${name}() {${inner}} 0;`,
      text`class ${name} { static { ${body.map(withoutAwait)} } }`,
      block,
      text`if (${value}) ${statement}`,
      text`if (${value}) ${statement} else ${statement}`,
      text`for (${pick("var", "let")} ${name} = 0; more(); log(${name})) ${loopBody}`,
      text`for (let i = 0; i < 3; i++) ${loopBody}`,
      text`for (${fc.oneof(kind, pick(""))} ${pattern} ${pick("of", "in")} [${source}, [2]]) ${loopBody}`,
      text`for (const it of [1, 2, 3, 4]) { log(it); if (${value}) ${pick("break", "continue")}; ${statement} }`,
      text`log((() => { for (${pick("let i = 0; more(); i++", "const i of [1, 2, 3]")}) { if (${value.map(withoutAwait)}) return i${end} let j = i; if (j > 1) return\nlog(j) } })());`,
      text`do { if (${value}) continue; ${statement} } while (more())${end}`,
      text`for (let i = 1; more(); i++) { log(i); if (${value}) ${pick("break", "continue", "i += 3", "i = 1n")}; ${statement} }`,
      text`while (more() && ${value}) ${loopBody}`,
      text`do ${block} while (more() && ${value})${end}`,
      text`outer: for (const i of [1, 2]) { ${statement} if (${value}) ${pick("break", "continue")} outer; ${statement} }`,
      text`for (let i = 0; i < 4; i++) { ${statement} if (${value}) ${pick("break", "continue")}; ${statement} }`,
      text`for (let i = 0, j = 9; i < j; ${pick("i += 2, j--", "i++, log(j)")}) { log(i); if (${value}) continue${end} log(j) }`,
      text`while (more()) switch (${value}) { case 1: continue; case 2: break; default: try { continue } finally ${block} }`,
      text`out: { ${statement} if (${value}) break out; ${statement} }`,
      text`switch (${value}) { case 1: ${body} case 2: ${statement} break; default: ${body} }`,
      text`try ${block} catch ${fc.oneof(text`(${name})`, pick(""))} {/*caught*/${body}}`,
      text`try ${block} finally ${block}`,
      text`try { ${statement} throw ${value} } catch {/*caught*/ ${body} } finally ${block}`,
      // Only `var` is assigned, since `const` is not enforced inside `with`.
      text`with ({ ${name}: 1 }) { var ${name} = log(${name}); ${name} }`,
    ),
    statements: fc.array(statement, { maxLength: 3, depthIdentifier: "program" }).map((list) => list.join(" ")),
    inner: text`${body} return ${value}`.map(withoutAwait),
  };
});

function withoutAwait(code) {
  return code.replaceAll("/*await*/", "");
}

/** Most names have values from the start, so that a program gets somewhere before it throws. */
const opening = fc
  .tuple(...NAMES.map((it) => pick(`var ${it} = 1;`, `var ${it} = 0;`, `let ${it} = 2;`, `const ${it} = 1;`, "")))
  .map((list) => list.join(""));

/**
 * Programs that always end, not all of them valid. The comment `await` marks where a top-level await may go, and
 * `caught` the start of a catch block.
 */
export const programs = text`${pick("", "", '"use strict";')}${opening}${statements} ${statements}`;

const words = (list) => pick(...list.split(" "));
const keyword = words(
  `arguments async await break case class const continue debugger delete do else enum eval export
  function if import in instanceof let new null of prompt return static super this throw typeof undefined using var void
  while with yield`.replace(/\s+/g, " "),
);
const number = words("0 1 2.5 .5 1. 1e3 0x1f 010 08 1_0 2n");
const operator = words("+ - * ** % < > << >> >>> & | ^ && || ?? ,");
const sign = words(". ?. ... ? : [ ] ! ~ ++ -- <!-- --> = => ( ) / ; { }");

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(name, number),
    keyword,
    text`${tie("expression")} ${fc.oneof(operator, words("in instanceof"))} ${tie("expression")}`,
    text`${fc.oneof(words("! ~ - + typeof void"), keyword)} ${tie("expression")}`,
    text`${tie("expression")}${words(". ?.")}${fc.oneof(words("k length"), keyword)}`,
    text`${tie("expression")}[${tie("expression")}]`,
    text`[${pick("", "...", ",")}${tie("expression")}]`,
    text`${tie("expression")} ? ${tie("expression")} : ${tie("expression")}`,
  ),
}));
const token = text`${fc.oneof(name, number, keyword, operator, sign)}${pick("", " ", "\t")}`;

/** Short lines on both sides of what `isPlain` accepts: expressions, labelled or not, and tokens in any order. */
export const oneLiners = fc.oneof(
  expression,
  text`${fc.oneof(name, keyword)}: ${expression}`,
  fc.array(token, { maxLength: 5 }).map((list) => list.join("")),
);
