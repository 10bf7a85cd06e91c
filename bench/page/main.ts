import * as work from "./scenarios.js";

// The browser reports only tasks of 50 ms or more.
const longTasks: number[] = [];
new PerformanceObserver((list) => longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe({
  type: "longtask",
});

const scenarios = { ...work, longTasks: async () => longTasks.splice(0) };
export type Scenarios = typeof scenarios;
Object.assign(globalThis, { scenarios });
