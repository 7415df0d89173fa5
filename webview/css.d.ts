/** The build loads a style sheet as its text. */
declare module "*.css" {
  const text: string;
  export default text;
}

/** The build loads fonts as bytes. */
declare module "*.ttf" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
declare module "*.otf" {
  export { default } from "*.ttf";
}
