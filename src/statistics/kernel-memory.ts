// A WebAssembly memory takes gigabytes of address space, and a scan makes thousands of likelihoods. So each thread has
// one memory for the kernels of statistics, and their users take turns in it.
import { loadKernels, MemoryLayout, type MemoryRegion } from "../runtime/kernels.ts";

/** The functions of kernels/index.ts, which describes their arguments. Each is an address, a count or an f64. */
type Kernels = Record<
  | "addJacobian"
  | "bindInterpolation"
  | "evenSlopes"
  | "interpolate"
  | "interpolationSlopes"
  | "addColumn"
  | "fitMu"
  | "linearForms"
  | "minusLogSum"
  | "writeQTilde"
  | "sumSegments",
  (...values: number[]) => number
>;

export interface KernelMemory<Exports = Kernels> {
  memory: WebAssembly.Memory;
  kernels: Exports;
  /** The memory holds this user's data. Anyone else must put its own there first. */
  user?: object;
}

const LEAST_BYTES = 2 ** 23;

/** Gives the thread's memory for one module, made large enough for the last region of a layout. A larger one has no user yet. */
export function memoryOfModule<Exports>(name: string): (last: MemoryRegion<"f64">) => KernelMemory<Exports> {
  let current: KernelMemory<Exports> | undefined;
  return (last) => {
    const end = last.address + 8 * last.length;
    if (current && end <= current.memory.buffer.byteLength - 2 ** 16) return current;
    if (current) current.user = undefined;
    const layout = new MemoryLayout();
    layout.reserve("u8", Math.max(LEAST_BYTES, 1.25 * end));
    const memory = layout.allocate("The fit");
    current = { memory, kernels: loadKernels<Exports>(name, memory) };
    return current;
  };
}

export const kernelMemory = memoryOfModule<Kernels>("statistics");
