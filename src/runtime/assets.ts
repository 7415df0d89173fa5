import { fileURLToPath } from "node:url";

/** The path of a built file. This module lies two folders deep both as source and as a bundle (dist/node). */
export const assetPath = (place: string): string => fileURLToPath(new URL(`../../dist/${place}`, import.meta.url));
