// `npm start` is the demo; `npm start -- run URL` is any other command.
if (process.argv.length === 2) process.argv.push("demo");
await import("../dist/vigie.js");
