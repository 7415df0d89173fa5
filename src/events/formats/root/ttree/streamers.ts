/** ROOT's codes for the types of members (TVirtualStreamerInfo::EReadWrite). */
export const CODE = {
  base: 0,
  int: 3,
  double32: 9,
  unsigned: 13,
  float16: 19,
  /** Added to a number's code for an array of fixed length. */
  array: 20,
  /** Added to a number's code for an array whose length is another member. */
  counted: 40,
  object: 61,
  any: 62,
  inlinePointer: 63,
  pointer: 64,
  string: 65,
  objectBase: 66,
  namedBase: 67,
} as const;

/** A member or base of a class (TStreamerElement). */
export interface StreamerElement {
  fName: string;
  fType: number;
  fTitle?: string;
  fTypeName?: string;
  fArrayLength?: number;
  fCountName?: string;
}

/** How one version of a class is written (TStreamerInfo). */
export interface StreamerInfo {
  fName: string;
  fClassVersion?: number;
  fCheckSum?: number;
  fElements: StreamerElement[];
}

const members = (types: Record<string, number>): StreamerElement[] =>
  Object.entries(types).map(([fName, fType]) => ({ fName, fType }));

const element = { TStreamerElement: CODE.base };
const PLAIN_ELEMENTS = "Base BasicType Loop Object ObjectAny ObjectAnyPointer ObjectPointer STL String Artificial";

/** The classes in which a file describes all its others, each as far as its last member that we use. */
export const DESCRIBING_STREAMERS: StreamerInfo[] = [
  { fName: "TNamed", fElements: members({ TObject: CODE.objectBase, fName: CODE.string, fTitle: CODE.string }) },
  {
    fName: "TStreamerInfo",
    fElements: members({
      TNamed: CODE.base,
      fCheckSum: CODE.unsigned,
      fClassVersion: CODE.int,
      fElements: CODE.pointer,
    }),
  },
  {
    fName: "TStreamerElement",
    fElements: [
      ...members({ TNamed: CODE.base, fType: CODE.int, fSize: CODE.int, fArrayLength: CODE.int, fArrayDim: CODE.int }),
      { fName: "fMaxIndex", fType: CODE.array + CODE.int, fArrayLength: 5 },
      { fName: "fTypeName", fType: CODE.string },
    ],
  },
  {
    fName: "TStreamerBasicPointer",
    fElements: members({ ...element, fCountVersion: CODE.int, fCountName: CODE.string }),
  },
  { fName: "TStreamerSTLstring", fElements: members({ TStreamerSTL: CODE.base }) },
  ...PLAIN_ELEMENTS.split(" ").map((kind) => ({ fName: `TStreamer${kind}`, fElements: members(element) })),
];

/** Class streamers by name. */
export class Streamers {
  readonly #byName = new Map<string, StreamerInfo[]>();

  constructor(streamers: StreamerInfo[]) {
    for (const layout of streamers) this.#byName.set(layout.fName, [...(this.#byName.get(layout.fName) ?? []), layout]);
  }

  /** A class without a version of its own is known by its checksum. A layout with neither fits any version. */
  find(name: string, version: number, checksum?: number): StreamerInfo | undefined {
    const versions = this.#byName.get(name) ?? [];
    return (
      versions.find((layout) => checksum !== undefined && layout.fCheckSum === checksum) ??
      versions.find((layout) => (layout.fClassVersion ?? version) === version)
    );
  }
}
