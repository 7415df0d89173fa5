import { expect, test } from "vitest";
import { noticeOf } from "../scripts/notices.js";

test("a package that ships no licence file gets its copyright line and the text of each licence", () => {
  expect(noticeOf("node_modules/onnxruntime-web")).toMatch(/Copyright \(c\) Microsoft.*Permission is hereby granted/s);
  expect(noticeOf("node_modules/@bufbuild/protobuf")).toMatch(/Buf Technologies.*Apache License.*Redistribution and/s);
});
