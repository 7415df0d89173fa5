import type { Scalar, Tensor, Variable } from "@tensorflow/tfjs-core";
import { MemoryLayout, view } from "../../runtime/kernels.ts";
import { Adam, planAdam } from "../network/adam.ts";
import type { Trainable } from "../network/descent.ts";
import type { NetworkObjective } from "../network/objective.ts";
import type { Draws } from "../network/sampling.ts";
import type { StepSettings } from "../network/schedule.ts";
import type { Predictor } from "./predictor.ts";

/**
 * A layers model as it trains. Its own `fit` takes no event weights, so TensorFlow.js gives the gradients, and the
 * loss and the optimiser are those of `method: network`.
 */
export class TrainableLayers implements Trainable {
  readonly #predictor: Predictor;
  readonly #objective: NetworkObjective;
  readonly #parameters: Float32Array;
  /** It stays zero for the weights that are not trained. */
  readonly #gradient: Float32Array;
  readonly #adam: Adam;

  constructor(predictor: Predictor, objective: NetworkObjective) {
    const layout = new MemoryLayout();
    const length = Math.ceil(predictor.model.countParams() / 4) * 4;
    const [parameters, gradient] = [layout.reserve("f32", length), layout.reserve("f32", length)];
    const plan = planAdam(layout, parameters);
    const memory = layout.allocate("The model");
    this.#predictor = predictor;
    this.#objective = objective;
    this.#parameters = view(memory, parameters);
    this.#gradient = view(memory, gradient);
    this.#adam = new Adam(memory, plan);
    predictor.readWeights(this.#parameters);
  }

  step(batch: Draws, { rate }: StepSettings): void {
    this.#predictor.writeWeights(this.#parameters);
    this.#predictor.tensorflow.core.tidy(() => this.#differentiate(batch));
    // Constraints and batch normalisation change weights too.
    this.#predictor.readWeights(this.#parameters);
    this.#adam.step(this.#gradient, rate, 0);
  }

  average(): Float32Array {
    return this.#adam.average();
  }

  logits(parameters: Float32Array, { features, events }: Draws): Float32Array {
    this.#predictor.writeWeights(parameters);
    return this.#predictor.logits(features, events);
  }

  #differentiate(batch: Draws): void {
    const { model, tensorflow } = this.#predictor;
    const input = this.#predictor.inputFor(batch.features, batch.events);
    const variables = model.trainableWeights.map((weight) => weight.read() as Variable);
    const { grads } = tensorflow.core.variableGrads(() => this.#standInLoss(input, batch), variables);
    let start = 0;
    for (const weight of model.weights) {
      const { name, size } = weight.read() as Variable;
      if (grads[name]) this.#gradient.set(grads[name].dataSync(), start);
      start += size;
    }
  }

  /** It has the gradient of the mean loss, together with the model's own regularisers. */
  #standInLoss(input: Tensor, { labels, weights }: Draws): Scalar {
    const { model, tensorflow } = this.#predictor;
    const { core } = tensorflow;
    const logits = this.#predictor.apply(input, true);
    const slopes = Float32Array.from(
      logits.dataSync(),
      (logit, at) => this.#objective.slope(labels[at], weights[at], logit) / labels.length,
    );
    const loss: Scalar = core.sum(core.mul(logits, core.tensor(slopes, logits.shape)));
    return model.calculateLosses().reduce((sum, penalty) => core.add(sum, penalty), loss);
  }
}
