// Usage: node restore.mjs MODULE SAVE FRAMES
import { readFileSync } from "node:fs";

const [module, save, frames] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
for (const byte of readFileSync(save)) instance.exports.push_byte(byte);
const digest = BigInt.asUintN(64, instance.exports.digest_after(Number(frames)));
console.log(digest.toString(16).padStart(16, "0"));
