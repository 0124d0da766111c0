export interface FloatTensor {
  readonly data: Float32Array;
  readonly dims: readonly number[];
}

export type Tensors = Record<string, FloatTensor>;

/** An ONNX graph, ready to run on some back end. */
export interface Session {
  run(inputs: Tensors): Promise<Tensors>;
  release(): Promise<void>;
}

/** The part of ONNX Runtime that is the same in Node and in a page. */
export interface Runtime<Options> {
  readonly Tensor: new (data: Float32Array, dims: readonly number[]) => unknown;
  readonly InferenceSession: {
    create(
      model: Uint8Array,
      options: Options,
    ): Promise<{
      run(feeds: never): Promise<Readonly<Record<string, { data: unknown; dims: readonly number[] }>>>;
      release(): Promise<void>;
    }>;
  };
}

export async function sessionOn<Options>(
  runtime: Runtime<Options>,
  model: Uint8Array,
  options: Options,
): Promise<Session> {
  const session = await runtime.InferenceSession.create(model, options);
  return {
    async run(inputs) {
      const feeds = Object.entries(inputs).map(([name, { data, dims }]) => [name, new runtime.Tensor(data, dims)]);
      const outputs = Object.entries(await session.run(Object.fromEntries(feeds) as never));
      return Object.fromEntries(outputs.map(([name, { data, dims }]) => [name, { data: data as Float32Array, dims }]));
    },
    release: () => session.release(),
  };
}
