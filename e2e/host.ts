// A host of a test's own, which notes what it is asked and can be switched off.

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { siteServer } from "./server.js";

export class Host {
  /** Such as "GET /plain/page.js". */
  readonly requests: string[] = [];
  private readonly server;

  constructor(folder = "dist") {
    this.server = siteServer(folder).on("request", (request) => this.requests.push(`${request.method} ${request.url}`));
  }

  /** Returns its origin. */
  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
