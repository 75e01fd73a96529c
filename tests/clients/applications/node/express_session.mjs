// A site that counts each visitor's requests. It listens on the port that it is given.
import { RedisStore } from "connect-redis";
import express from "express";
import session from "express-session";
import { createClient } from "redis";

const client = createClient({ url: process.env.REDIS_URL }).on("error", () => {}); // It reconnects by itself.
const store = new RedisStore({ client: await client.connect() });

express()
  .use(session({ store, secret: "test", resave: false, saveUninitialized: false, cookie: { maxAge: 1_800_000 } }))
  .get("/visit", (request, response) => response.json((request.session.visits = (request.session.visits ?? 0) + 1)))
  .get("/sessions", (request, response) => store.length((error, count) => response.json(count)))
  .get("/logout", (request, response) => request.session.destroy(() => response.json("bye")))
  .listen(Number(process.argv[2]), "127.0.0.1");
