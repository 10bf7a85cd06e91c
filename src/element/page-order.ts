import { blockOf } from "./markup.js";
import type { Member } from "./member.js";

export function precedes(first: Member, second: Member): boolean {
  const position = blockOf(first.element).compareDocumentPosition(blockOf(second.element));
  return (position & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}
