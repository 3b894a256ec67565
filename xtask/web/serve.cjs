// Serves a folder on loopback. As a program, it serves the folder that it is given until it is stopped.

const { once } = require("node:events");
const { createServer } = require("node:http");
const sirv = require("sirv");

/** Gives the server and its address. The system chooses the port. */
async function serve(folder) {
  const server = createServer(sirv(folder, { dev: true })).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, address: `http://127.0.0.1:${server.address().port}/` };
}

module.exports = { serve };

if (require.main === module) {
  serve(process.argv[2]).then(({ address }) => console.log(`open ${address}, and stop with Ctrl-C`));
}
