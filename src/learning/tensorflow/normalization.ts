import type { Tensor } from "@tensorflow/tfjs-core";
import type { LayerVariable, Shape } from "@tensorflow/tfjs-layers";
import type { TensorFlow } from "./bundled.ts";

interface NormalizationSettings {
  name?: string;
  axis?: number | number[] | null;
  /** Present where they were given to the layer, and not measured by its `adapt`. */
  mean?: number | number[] | null;
  variance?: number | number[] | null;
}

/** Keras' least standard deviation. */
const EPSILON = 1e-7;

/** Adds Keras' Normalization layer, with which most models of tabular data begin, and which TensorFlow.js lacks. */
export function registerNormalization({ core, layers }: TensorFlow): void {
  class Normalization extends layers.layers.Layer {
    static readonly className = "Normalization";
    readonly #settings: NormalizationSettings;
    #moments: LayerVariable[] = [];

    constructor(settings: NormalizationSettings) {
      super(settings);
      const { axis = -1, mean = null, variance = null } = settings;
      this.#settings = { axis, mean, variance };
    }

    override build(shape: Shape | Shape[]): void {
      const sizes = shape as number[];
      const axes = [this.#settings.axis ?? []].flat().map((axis) => (axis + sizes.length) % sizes.length);
      const kept = sizes.slice(sizes.length - axes.length);
      if (axes.some((axis) => axis < sizes.length - axes.length))
        throw new Error(`"${this.name}" must normalise the last axes`);
      if (this.#settings.mean === null) {
        this.#moments = [
          this.addWeight("mean", kept, "float32", layers.initializers.zeros(), undefined, false),
          this.addWeight("variance", kept, "float32", layers.initializers.ones(), undefined, false),
        ];
      }
      this.built = true;
    }

    override call(inputs: Tensor | Tensor[]): Tensor {
      const [mean, variance] = [this.#settings.mean, this.#settings.variance].map(
        (given, index) => given ?? this.#moments[index].read(),
      );
      return core.tidy(() => core.div(core.sub([inputs].flat()[0], mean), core.maximum(core.sqrt(variance), EPSILON)));
    }

    override getConfig() {
      return { ...super.getConfig(), ...this.#settings };
    }
  }
  core.serialization.registerClass(Normalization);
}
