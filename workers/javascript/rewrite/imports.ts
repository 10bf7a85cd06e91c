import type { Identifier, ImportDeclaration, Literal } from "acorn";

export interface ImportRequest {
  specifier: string;
  /** `name` is absent for `* as local`. */
  bindings: { local: string; name?: string }[];
  options?: ImportCallOptions;
}

export function exportName(node: Identifier | Literal): string {
  return node.type === "Identifier" ? node.name : String(node.value);
}

export function requestOf({ source, specifiers, attributes }: ImportDeclaration): ImportRequest {
  const bindings = specifiers.map((it) => {
    if (it.type === "ImportNamespaceSpecifier") return { local: it.local.name };
    return { local: it.local.name, name: it.type === "ImportSpecifier" ? exportName(it.imported) : "default" };
  });
  const pairs = attributes.map(({ key, value }) => [exportName(key), exportName(value)]);
  return { specifier: String(source.value), bindings, options: { with: Object.fromEntries(pairs) } };
}
