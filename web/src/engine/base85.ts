/** Base 85 for the body of a script element. Five characters encode four bytes, which is 6% shorter than base 64. */

const BASE = 85;
const ZERO_CODE = "(".charCodeAt(0);
const WORD_LENGTH = 5;
const CHUNK_LENGTH = WORD_LENGTH * 2 ** 16;
const DIGIT_BY_CODE = Uint8Array.from(
  { length: 128 },
  (_, code) => (code === "~".charCodeAt(0) ? "<".charCodeAt(0) : code) - ZERO_CODE,
);

/** The first 32-bit word is the byte count, since the last word may be padded. */
export function encodeBase85(bytes: Uint8Array): string {
  const words = new DataView(new ArrayBuffer(4 + 4 * Math.ceil(bytes.length / 4)));
  words.setUint32(0, bytes.length);
  new Uint8Array(words.buffer).set(bytes, 4);
  const codes = new Uint8Array((words.byteLength / 4) * 5).map((_, index) => {
    const word = words.getUint32(4 * Math.floor(index / 5));
    return ZERO_CODE + (Math.floor(word / BASE ** (4 - (index % 5))) % BASE);
  });
  // A "<" could close the script element.
  return new TextDecoder().decode(codes).replaceAll("<", "~");
}

/** Yields the bytes in chunks, so that their consumer can start before all are decoded. */
export function* decodeBase85(text: string): Generator<Uint8Array<ArrayBuffer>> {
  let remainingByteCount = new DataView(decodeWords(text.slice(0, WORD_LENGTH)).buffer).getUint32(0);
  for (let offset = WORD_LENGTH; offset < text.length; offset += CHUNK_LENGTH) {
    const bytes = decodeWords(text.slice(offset, offset + CHUNK_LENGTH)).subarray(0, remainingByteCount);
    remainingByteCount -= bytes.length;
    yield bytes;
  }
}

function decodeWords(text: string): Uint8Array<ArrayBuffer> {
  const codes = new TextEncoder().encode(text);
  const words = new DataView(new ArrayBuffer((codes.length / WORD_LENGTH) * 4));
  for (let offset = 0, byteOffset = 0; offset < codes.length; byteOffset += 4) {
    let word = 0;
    for (const end = offset + WORD_LENGTH; offset < end; offset++)
      word = (Math.imul(word, BASE) + (DIGIT_BY_CODE[codes[offset] as number] as number)) | 0;
    words.setInt32(byteOffset, word);
  }
  return new Uint8Array(words.buffer);
}
