declare module "svg-to-pdfkit" {
  export default function drawSvg(
    document: PDFKit.PDFDocument,
    svg: string,
    x: number,
    y: number,
    options: { assumePt: boolean; fontCallback(family: string): string },
  ): void;
}
