import type { ComponentChildren } from "preact";
import { attempt } from "../notices/notices.js";

export function Panel({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <aside class="panel" aria-label={title}>
      <div class="panel-head">
        <h2>{title}</h2>
        {actions}
      </div>
      <div class="panel-body">{children}</div>
    </aside>
  );
}

interface RowProps {
  lead: ComponentChildren;
  name: string;
  detail?: ComponentChildren;
  isCurrent?: boolean;
  isExpanded?: boolean;
  depth?: number;
  onOpen(): unknown;
  /** Buttons at its end. */
  children?: ComponentChildren;
}

export function Row({ lead, name, detail, isCurrent, isExpanded, depth = 0, onOpen, children }: RowProps) {
  return (
    <li class="row" style={{ "--depth": depth }}>
      <button
        type="button"
        title={name}
        aria-current={isCurrent}
        aria-expanded={isExpanded}
        onClick={() => attempt(onOpen)}
      >
        {lead}
        <span class="row-text">
          <span class="row-name">{name}</span>
          {detail && <span class="row-detail">{detail}</span>}
        </span>
      </button>
      {children}
    </li>
  );
}

/** Rows whose value is missing are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
