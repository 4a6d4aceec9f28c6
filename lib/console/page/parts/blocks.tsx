import type { ComponentChildren, VNode } from 'preact';
import type { Tone } from './badge.js';

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Card({ title, actions, children }: Titled & { actions?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Alert({ title, tone = 'bad', children }: Titled & { tone?: Tone }): VNode {
  return (
    <div class={`alert ${tone}`} role="alert">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Facts({ rows }: { rows: readonly (readonly [name: string, value: string])[] }): VNode {
  return (
    <dl class="facts">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
