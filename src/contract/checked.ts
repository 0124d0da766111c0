import type { z } from 'zod';

/** The value as the schema types it, or an error that names its first fault, as in `frames[3].line.x0: …`. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  // Zod would otherwise gather every fault of a long list, at many times the input's size.
  const result = schema.safeParse(value, { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  throw new Error(place ? `${place.replace(/^\./, '')}: ${message}` : message);
}
