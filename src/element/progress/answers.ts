// Between the page's exercises and a file of answers.

import { sha256 } from "../../protocol/digest.js";
import { say } from "../../render/words.js";
import { precedes } from "../member.js";
import { pagePath } from "../page-path.js";
import { type Exercise, exercises, type Work } from "../roster.js";
import type { Answer, Answers } from "./answers-file.js";

export function inPageOrder(): Exercise[] {
  return [...exercises.values()].sort((a, b) => (precedes(a.member, b.member) ? -1 : 1));
}

/** A client-side router may since have given its cell another exercise. */
export const isInPage = ({ member }: Exercise) => exercises.has(member);

export function labelOf({ member }: Exercise, index: number): string {
  return member.element.getAttribute("label") || say("Exercise {number}", { number: index + 1 });
}

export const isEdited = ({ member }: Exercise, { code }: Work) => code !== member.markup.source;

function digestOf({ member: { markup } }: Exercise): Promise<string> {
  return sha256(new Blob([JSON.stringify([markup.source, markup.test])]));
}

export async function gather(name: string): Promise<Answers> {
  const answers = inPageOrder().map(async (exercise, index): Promise<Answer> => {
    const { code, verdict } = exercise.work();
    return {
      id: exercise.member.element.id,
      label: labelOf(exercise, index),
      exercise: await digestOf(exercise),
      code: code.split("\n"),
      verdict: verdict ? { passed: verdict.passed, message: verdict.message } : null,
    };
  });
  const savedAt = new Date().toISOString();
  return { name, title: document.title, page: pagePath(), savedAt, answers: await Promise.all(answers) };
}

export interface Loading {
  /** What each exercise of the page would hold. One that the file lacks gets its starting code. */
  works: Map<Exercise, Work>;
  /** The answers that belong to no exercise of the page. */
  leftOver: Answer[];
}

/**
 * An answer belongs to the very exercise that it was written for, wherever that now is. Failing that it belongs to a newer
 * version with its `id`, but only on the same page, since every week may have an exercise "1". There it loses its verdict.
 */
export async function match({ page, title, answers }: Answers): Promise<Loading> {
  const all = inPageOrder();
  const digests = new Map(await Promise.all(all.map(async (it) => [it, await digestOf(it)] as const)));
  const left = new Set(answers);
  const found = new Map<Exercise, Answer>();
  type Key = (it: Pick<Answer, "id" | "exercise">) => string;
  const pairBy = (keyOf: Key) => {
    const waiting = Map.groupBy([...left].reverse(), keyOf);
    for (const [it, exercise] of digests) {
      const key = keyOf({ id: it.member.element.id, exercise });
      const answer = key && !found.has(it) && waiting.get(key)?.pop();
      if (!answer) continue;
      found.set(it, answer);
      left.delete(answer);
    }
  };
  pairBy(({ id, exercise }) => `${exercise}#${id}`);
  if (page === pagePath()) pairBy(({ id }) => id);
  pairBy(({ exercise }) => exercise);
  if (found.size === 0) throw new Error(say("These answers are for another page: {title}", { title }));

  const workOf = (exercise: Exercise): Work => {
    const answer = found.get(exercise);
    const verdict = answer?.exercise === digests.get(exercise) && answer?.verdict;
    // A text area would change the ends of lines in the same way.
    const code = answer?.code.join("\n").replace(/\r\n?/g, "\n") ?? exercise.member.markup.source;
    const own = exercise.work();
    if (own.code === code && own.verdict && !own.verdict.fromFile) return own;
    return { code, verdict: verdict ? { ...verdict, fromFile: true } : undefined };
  };
  return { works: new Map(all.map((it) => [it, workOf(it)])), leftOver: [...left] };
}
