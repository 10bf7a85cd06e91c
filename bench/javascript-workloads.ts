export interface Workload {
  name: string;
  code: string;
  /** Time over plain `eval`'s. */
  target?: number;
}

export const LOOPS: Workload[] = [
  {
    name: "JavaScript: nested loops over typed arrays",
    code: `function multiply(n) {
        const a = new Float64Array(n * n).fill(1.5), b = a.slice(), c = new Float64Array(n * n);
        for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) {
          let sum = 0;
          for (let k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
          c[i * n + j] = sum;
        }
        return c[n];
      }
      multiply(350)`,
  },
  {
    name: "JavaScript: `for…of` over an array",
    code: `function total(list) { let s = 0; for (const n of list) s = (s + n) | 0; return s; }
      function repeat() { const list = Array.from({ length: 1e4 }, (_, i) => i); let s = 0; for (let i = 0; i < 3e3; i++) s ^= total(list); return s; }
      repeat()`,
  },
  {
    name: "JavaScript: short `while` loops (Collatz)",
    code: `function steps(n) { let k = 0; while (n !== 1) { n = n % 2 ? 3 * n + 1 : n / 2; k++; } return k; }
      function longest() { let best = 0; for (let n = 1; n < 1e5; n++) best = Math.max(best, steps(n)); return best; }
      longest()`,
  },
];

export const WORKLOADS: Workload[] = [
  {
    name: "tight integer loop",
    code: "function f() { let s = 0; for (let i = 0; i < 3e8; i++) s = (s + i % 7) | 0; return s; } f()",
  },
  {
    name: "top-level loop",
    code: "let s = 0; for (let i = 0; i < 5e7; i++) s = (s + i % 7) | 0; s",
  },
  {
    name: "short inner loops",
    code: `function blur(n) {
        const image = new Uint8Array(n * n).fill(3);
        let sum = 0;
        for (let y = 1; y < n - 1; y++) for (let x = 1; x < n - 1; x++)
          for (let dy = -1; dy <= 1; dy++) for (let dx = -1; dx <= 1; dx++) sum += image[(y + dy) * n + x + dx];
        return sum;
      }
      blur(2000)`,
  },
  {
    name: "`for…of` over short arrays",
    code: `function total(list) { let s = 0; for (const n of list) s = (s + n) | 0; return s; }
      function repeat() { const lists = [[1, 2, 3], [4, 5, 6, 7, 8]]; let s = 0; for (let i = 0; i < 1e7; i++) s ^= total(lists[i & 1]); return s; }
      repeat()`,
  },
  {
    name: "recursion",
    code: "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } fib(35)",
  },
  {
    name: "small calls",
    code: `const square = (x) => x * x, norm = (x, y) => square(x) + square(y);
      function f() { let s = 0; for (let i = 0; i < 5e7; i++) s = (s + norm(i & 15, i & 7)) | 0; return s; } f()`,
  },
  {
    name: "closures and private fields",
    code: `class Point { #x; constructor(x) { this.#x = x; } plus(other) { return new Point(this.#x + other.#x); } get x() { return this.#x; } }
      function f() { let n = 0, p = new Point(0); const next = () => ++n & 1; for (let i = 0; i < 1e7; i++) p = p.plus(new Point(next())); return p.x; } f()`,
  },
  {
    name: "array methods",
    code: `function f(k) {
        const list = Array.from({ length: 1e4 }, (_, i) => i);
        let s = 0;
        for (let i = 0; i < 600; i++) s += list.map((x) => x * k).filter((x) => x % 2 === 0).reduce((a, b) => a + b, 0);
        return s;
      }
      f(3)`,
  },
  {
    name: "`eval` of one text",
    code: `function f() { let s = 0; for (let i = 0; i < 1e5; i++) eval("s += i * 2"); return s; } f()`,
    target: 2,
  },
  {
    name: "`eval` of new texts",
    code: `function f(seed) { let s = 0; for (let i = 0; i < 1e4; i++) s += eval(seed + " + " + i); return s; } f(Math.random())`,
    target: 2,
  },
  {
    name: "`eval` of new texts with loops",
    code: `function f(seed) { let s = 0; for (let i = 0; i < 3e3; i++) s += eval(\`let t = \${seed + i}; for (let k = 0; k < 9; k++) t += k; t\`); return s; } f(Math.random())`,
    target: 2,
  },
  {
    name: "a long loop in `eval`",
    code: `eval("let s = 0; for (let i = 0; i < 5e7; i++) s = (s + i % 7) | 0; s")`,
    target: 2,
  },
];
