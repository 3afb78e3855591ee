// SPDX-License-Identifier: MIT
//
// node query.js FOLDER SQL
//
// Loads each trace that a line of input names into Perfetto's trace processor, and prints the one
// text that the query gives.
// The folder has the web worker of Perfetto's UI, so this stands in for a browser. The messages are
// those of Perfetto's protos/perfetto/trace_processor/trace_processor.proto.
"use strict";
const fs = require("fs");
const path = require("path");
const readline = require("readline");
const vm = require("vm");

const [folder, sql] = process.argv.slice(2);
const APPEND = 1, FINALIZE = 2, QUERY = 3;

function varint(value) {
   return value < 128 ? [value] : [value % 128 + 128, ...varint(Math.floor(value / 128))];
}

function field(number, bytes) {
   return Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);
}

// The contents of the length-delimited fields at a path of numbers.
function find(bytes, number, ...rest) {
   const found = [];
   let at = 0;
   const next = () => bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next();

   while (at < bytes.length) {
      const tag = next(), size = next();
      if (tag % 8 === 2) {
         if (tag >> 3 === number)
            found.push(bytes.subarray(at, at + size));
         at += size;
      }
   }
   return rest.length ? found.flatMap(inner => find(inner, ...rest)) : found;
}

globalThis.self = globalThis;
globalThis.location = {href: ""};
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
   open(method, name) { this.response = fs.readFileSync(path.join(folder, name)); }
   send() {}
};
vm.runInThisContext(fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8"));

const port = {};

function request(method, ...args) {
   const replies = [];

   port.postMessage = data => replies.push(data);
   port.onmessage({data: field(1, Buffer.concat([Buffer.from([2 * 8, method]), ...args]))});
   return replies;
}

function load(trace) {
   const reply = Buffer.concat([
      ...request(APPEND, field(101, fs.readFileSync(trace))),
      ...request(FINALIZE),
      ...request(QUERY, field(103, field(1, Buffer.from(sql)))),
   ]);
   const errors = [[5], [201, 2], [203, 2]].flatMap(numbers => find(reply, 1, ...numbers)).join("");

   if (errors)
      throw new Error(errors);
   return Buffer.concat(find(reply, 1, 203, 3, 5)).subarray(0, -1);
}

self.onmessage({data: port});
readline.createInterface({input: process.stdin}).on("line", trace => {
   process.stdout.write(Buffer.concat([load(trace), Buffer.from("\n")]));
});
