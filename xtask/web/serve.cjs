// Serves a folder on loopback. As a program, it takes the folder and perhaps a port, and serves until it is stopped.

const { once } = require("node:events");
const { createServer } = require("node:http");
const sirv = require("sirv");

/** Gives the server and its address. The system chooses the port if none is given, or if that one is taken. */
async function serve(folder, port = 0) {
  const server = createServer(sirv(folder, { dev: true })).listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if (error.code !== "EADDRINUSE" || port === 0) throw error;
    return serve(folder);
  }
  return { server, address: `http://127.0.0.1:${server.address().port}/` };
}

module.exports = { serve };

if (require.main === module) {
  const [folder, port = 0] = process.argv.slice(2);
  serve(folder, Number(port)).then(({ address }) => console.log(`open ${address}, and stop with Ctrl-C`));
}
