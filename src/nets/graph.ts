import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import {
  AttributeProto_AttributeType as AttributeType,
  ModelProtoSchema,
  TensorProto_DataType as DataType,
  type AttributeProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf';

const OPSET = 17n;
const IR_VERSION = 8n;

/** A number is an integer; `{ float }` is not. */
export type Attribute = number | string | readonly number[] | { readonly float: number };
export type Shape = readonly number[];

function attribute(name: string, value: Attribute): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
  if ('float' in value) return { name, type: AttributeType.FLOAT, f: value.float };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}

function floatTensor(name: string, shape?: Shape): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = shape?.map((size) => ({ value: { case: 'dimValue' as const, value: BigInt(size) } }));
  return { name, type: { value: { case: 'tensorType', value: { elemType: DataType.FLOAT, shape: dim && { dim } } } } };
}

/** An ONNX graph under construction. Values are known by their names. */
export class Graph {
  readonly #nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  readonly #constants: MessageInitShape<typeof TensorProtoSchema>[] = [];
  readonly #inputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];
  readonly #outputs: MessageInitShape<typeof ValueInfoProtoSchema>[] = [];

  input(name: string, shape: Shape): string {
    this.#inputs.push(floatTensor(name, shape));
    return name;
  }

  output(name: string, value: string, shape?: Shape): void {
    this.#nodes.push({ opType: 'Identity', input: [value], output: [name] });
    this.#outputs.push(floatTensor(name, shape));
  }

  floats(values: ArrayLike<number>, shape: Shape = [values.length], name?: string): string {
    return this.#constant(DataType.FLOAT, Float32Array.from(values).buffer, shape, name);
  }

  scalar(value: number): string {
    return this.floats([value], []);
  }

  integers(values: readonly number[]): string {
    return this.#constant(DataType.INT64, BigInt64Array.from(values, BigInt).buffer, [values.length]);
  }

  op(opType: string, inputs: readonly string[], attributes: Record<string, Attribute> = {}): string {
    const name = `${opType}${this.#nodes.length}`;
    this.#nodes.push({
      name,
      opType,
      input: [...inputs],
      output: [name],
      attribute: Object.entries(attributes).map(([key, value]) => attribute(key, value)),
    });
    return name;
  }

  reshape(value: string, shape: Shape): string {
    return this.op('Reshape', [value, this.integers(shape)]);
  }

  /** The bytes of an `.onnx` file. */
  encode(metadata: Record<string, string> = {}): Uint8Array {
    const model = create(ModelProtoSchema, {
      irVersion: IR_VERSION,
      producerName: 'cutline',
      opsetImport: [{ version: OPSET }],
      metadataProps: Object.entries(metadata).map(([key, value]) => ({ key, value })),
      graph: {
        name: 'cutline',
        node: this.#nodes,
        initializer: this.#constants,
        input: this.#inputs,
        output: this.#outputs,
      },
    });
    return toBinary(ModelProtoSchema, model);
  }

  #constant(dataType: DataType, bytes: ArrayBuffer, shape: Shape, name = `constant${this.#constants.length}`): string {
    this.#constants.push({ name, dataType, dims: shape.map(BigInt), rawData: new Uint8Array(bytes) });
    return name;
  }
}
