/** Why an operation was refused or failed, and what to do next. */
export interface Failure {
  code: string;
  message: string;
  retriable: boolean;
  hint: string;
}

export type Envelope<Data> =
  | { schemaVersion: 1; ok: true; command: string; data: Data }
  | { schemaVersion: 1; ok: false; command: string; error: Failure };

export interface Reply<Data> {
  envelope: Envelope<Data>;
  /** The command's: 0 healthy, done or queued; 1 degraded or refused; 2 breach; 3 failed. */
  exitCode: number;
  /** HTTP's. A verdict is 200, whatever its exit code. */
  status: number;
}

export interface ClientOptions {
  /** Where `memvet serve` is reached, such as `https://memory.example.com`. */
  url: string;
  token: string;
  /** The session that writes are recorded under. */
  session?: string;
  fetch?: typeof fetch;
}

type Input<Name extends keyof Operations> = Operations[Name]["input"];

/** A refusal is a reply. `run` throws only if none arrives. */
export function createClient(options: ClientOptions) {
  const base = `${options.url.replace(/\/+$/, "")}/api/v1/operations/`;
  return {
    async run<Name extends keyof Operations>(
      name: Name,
      ...input: Record<string, never> extends Input<Name> ? [Input<Name>?] : [Input<Name>]
    ): Promise<Reply<Operations[Name]["output"]>> {
      const response = await (options.fetch ?? fetch)(base + encodeURIComponent(name), {
        method: "POST",
        headers: {
          authorization: `Bearer ${options.token}`,
          "content-type": "application/json",
          "ledger-session": options.session ?? "",
        },
        body: JSON.stringify(input[0] ?? {}),
      });
      const exitCode = response.headers.get("ledger-exit-code");
      if (exitCode === null) {
        throw new Error(`${response.url} answered ${response.status}, but not as memvet does`);
      }
      const envelope = (await response.json()) as Envelope<Operations[Name]["output"]>;
      return { envelope, exitCode: Number(exitCode), status: response.status };
    },
  };
}
