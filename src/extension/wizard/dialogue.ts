/** One row of a list. Rows of one `group` stand together, under its name. */
export interface Option {
  value: string;
  /** By default, the value. */
  label?: string;
  description?: string;
  group?: string;
}

interface Asked {
  title: string;
  /** What to do, in a sentence. */
  prompt: string;
  /** The answer to start from. */
  chosen?: string[];
  /** Throws if the answer will not do. The question then stays open, as the user left it. */
  check?(answer: string[]): unknown;
}

export type Question = Asked &
  (
    | { kind: "text"; example?: string }
    /** `files` is a list with ticks that the user can add to from anywhere. Ticks are given in the order made. */
    | { kind: "one" | "several" | "files"; options: Option[] }
  );

/** Puts a question to the user. The answer is undefined if they go back. */
export type Prompt = (question: Question, canGoBack: boolean) => Promise<string[] | undefined>;

export type Ask = (question: Question) => Promise<string[]>;

class WentBack extends Error {}

/**
 * Runs a plain sequence of questions with a way back. Going back starts it again with the earlier answers, so it must
 * do nothing but ask and read. A question that comes up again starts from its last answer.
 */
export async function converse<Result>(prompt: Prompt, sequence: (ask: Ask) => Promise<Result>): Promise<Result> {
  const settled: string[][] = [];
  const lastAnswers = new Map<string, string[]>();
  for (;;) {
    let asked = 0;
    const ask: Ask = async (question) => {
      if (asked === settled.length) {
        const options = question.kind === "one" || question.kind === "several" ? question.options : [];
        const key = JSON.stringify([question.title, question.prompt, options]);
        const answer = await prompt({ ...question, chosen: lastAnswers.get(key) ?? question.chosen }, asked > 0);
        if (!answer) throw new WentBack();
        lastAnswers.set(key, answer);
        settled.push(answer);
      }
      return settled[asked++];
    };
    try {
      return await sequence(ask);
    } catch (error) {
      if (!(error instanceof WentBack)) throw error;
      settled.pop();
    }
  }
}
