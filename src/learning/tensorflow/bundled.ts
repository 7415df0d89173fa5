import "@tensorflow/tfjs-backend-wasm";
import * as core from "@tensorflow/tfjs-core";
// Some layers call operations as methods of a tensor.
import "@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops.js";
import * as layers from "@tensorflow/tfjs-layers";

/** tfjs-node brings its own copies of these libraries, which must not be mixed with the bundled ones. */
export interface TensorFlow {
  backend: "tfjs-node" | "wasm";
  core: typeof core;
  layers: typeof layers;
}

/**
 * The gradient of a convolution by its filter, which the backend lacks. It is itself a convolution, of the input with
 * the output's gradient, once events and channels have changed places, and so have strides and dilations.
 */
const filterGradient: core.KernelFunc = ({ inputs, attrs }) => {
  const { x, dy } = inputs as Record<string, core.Tensor4D>;
  const { filterShape, strides, pad, dimRoundingMode } = attrs as unknown as core.Conv2DBackpropFilterAttrs;
  const { padInfo } = core.backend_util.computeConv2DInfo(x.shape, filterShape, strides, 1, pad, dimRoundingMode);
  return core.tidy(() => {
    const padded = core.pad(x, [
      [0, 0],
      [padInfo.top, padInfo.bottom],
      [padInfo.left, padInfo.right],
      [0, 0],
    ]);
    const [image, filter] = [core.transpose(padded, [3, 1, 2, 0]), core.transpose(dy, [1, 2, 0, 3])];
    const sums = core.conv2d(image, filter, 1, "valid", "NHWC", strides);
    return core.slice(core.transpose(sums, [1, 2, 0, 3]), [0, 0, 0, 0], filterShape);
  });
};

core.registerKernel({ kernelName: core.Conv2DBackpropFilter, backendName: "wasm", kernelFunc: filterGradient });

export async function loadBundled(): Promise<TensorFlow> {
  if (!(await core.setBackend("wasm"))) throw new Error("TensorFlow.js could not start its WebAssembly backend.");
  return { backend: "wasm", core, layers };
}
