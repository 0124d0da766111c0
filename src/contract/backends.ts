import { z } from 'zod';

export const BACKENDS = ['cpu', 'wasm', 'webgpu'] as const;
export type Backend = (typeof BACKENDS)[number];

export const BACKEND_CHOICES = ['auto', 'webgpu', 'cpu', 'wasm'] as const;
export type BackendChoice = (typeof BACKEND_CHOICES)[number];

/** How a back end did on a model's known answer. */
export const backendTrialSchema = z.object({
  backend: z.enum(BACKENDS),
  msPerFrame: z.number().optional(),
  fault: z.string().optional(),
});
export type BackendTrial = z.infer<typeof backendTrialSchema>;
