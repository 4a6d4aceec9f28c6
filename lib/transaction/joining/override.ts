/** Replaces a method on one object, and returns what puts it back unless someone has replaced it since. */
export function override<T extends object, K extends keyof T>(target: T, name: K, method: T[K]): () => void {
  const before = Object.getOwnPropertyDescriptor(target, name);
  target[name] = method;
  return () => {
    if (target[name] !== method) return;
    if (before) Object.defineProperty(target, name, before);
    else delete target[name];
  };
}
