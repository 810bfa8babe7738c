// The parts of the operations' replies that the page reads. `memvet contract` has them whole.

type Child = Node | string | number | false | null | undefined | Child[];
type Input = Record<string, unknown>;
type Envelope = { ok: boolean; data?: unknown; error?: Problem };
type Problem = { code: string; message: string; hint?: string };

/** One line of a diff, in pieces that are in turn unchanged and changed. */
type DiffLine = string[];
type DiffFile = { head: string[]; lines: DiffLine[] };
type Preview = { files: DiffFile[]; viewId: string; warnings?: Finding[] };

type Finding = {
  rule: string;
  class: "breach" | "hygiene" | "advice";
  path: string;
  line: number;
  message: string;
  hint: string;
  text?: string;
};
type Outcome = { status: string; txnId?: string; waitsFor?: string; undoes?: string[] };
type Decided = Outcome & { results?: Outcome[]; failed?: { id: string; error: Problem }[] };

type Proposal = Preview & {
  id: string;
  op: string | null;
  path: string;
  reason: string;
  actor: string;
  session: string;
  created: string;
  held: boolean;
  waitsFor: string;
  state: "pending" | "stale";
  staleReason?: string;
  canRebase: boolean;
  memory?: { text: string; tags: string[] };
  warnings: Finding[];
};
type Transaction = {
  id: string;
  op: string;
  paths: string[];
  actor: string;
  session: string;
  reason: string;
  approvedBy: string | null;
  time: string;
  status: "applied" | "reverted";
};
type StepRecord = {
  record: "transaction" | "commit" | "snapshot" | "uncommitted";
  id: string | null;
  time: string;
  actor: string | null;
  session: string | null;
  reason: string;
};
type Edit = StepRecord & { paths: string[] };
type Change = StepRecord & {
  kind: "removed" | "reworded" | "moved" | "added";
  path: string;
  text: string;
  words?: DiffLine[];
  from: string | null;
  reversal: boolean;
  archived: boolean;
  restoreInput: Input | null;
};
type Standing = {
  standing?: "current" | "stale" | "contested" | "superseded";
  supersededBy?: string | null;
  doubts?: string[];
};
type Hit = Standing & {
  id?: string;
  path: string;
  line: number;
  content: string;
  status: string;
  created: string | null;
  source: string | null;
  entity?: string;
  tags?: string[];
  cut?: boolean;
};
type NoteElement = { tag: string; line?: number; start?: number; target?: string; embed?: boolean };
type Link = { path: string | null; line: number; target: string };
type Side = { id?: string; path: string; line: number; text: string; viewId: string };
type Conflict = {
  id: string;
  entity?: string;
  key?: string;
  reason?: string;
  a: Side;
  b: Side;
  ageDays: number | null;
  dependants: number;
  precedents?: { by: string; time: string; state: string; kept: string | null; reason: string }[];
};
type Doubt = { id: string; path: string; reason: string; text: string; viewId: string | null };
type TrendPoint = { time: string; score: number; bytes: number };
type Load = {
  host: string | null;
  used: number;
  limit: number;
  unit: string;
  percent: number;
  sections: { heading: string; percent: number; pinned: boolean }[];
  entries: { text: string; percent: number }[];
};

/** What each operation answers. */
interface Replies {
  pulse: { revision: string; waiting: number; name: string; initialised: boolean; now: string };
  pending: {
    proposals: Proposal[];
    omitted: number;
    sessions: { session: string; proposals: number }[];
    draft: { path: string; text: string; viewId: string };
  };
  approve: Decided;
  reject: Decided;
  undo: Outcome & Preview & { left: { reason: string }[] };
  restore: Outcome & Preview;
  fix: Outcome & Preview & { mended: unknown[]; needsRoom: boolean };
  reconfirm: Outcome;
  conflicts_resolve: Outcome;
  conflicts_dismiss: Outcome;
  log: { transactions: Transaction[]; edits: Edit[]; hasMore: boolean };
  diff: { changes: Change[]; omitted: number };
  guard: { findings: (Finding & { lines?: string[] })[] };
  recall: { memories: Hit[]; omitted: number };
  why: Transaction & {
    kind: string;
    earlier?: Transaction[];
    files: DiffFile[];
    proposal?: Proposal;
  };
  read: Standing & {
    path: string;
    masked: boolean;
    elements: (string | NoteElement | null)[];
    properties: [string, string][];
  };
  links: { outbound: Link[]; inbound: (Link & { path: string })[]; omitted: number };
  conflicts: { conflicts: Conflict[]; omitted: number };
  sweep: { review: Doubt[]; reviewOmitted: number };
  status: { load: Load | null; memory?: string | null };
  check: {
    verdict: "healthy" | "degraded" | "breach";
    score: number;
    notes: number;
    entries: number;
    findings: Finding[];
    omitted: number;
    notices?: string[];
    trend: TrendPoint[];
  };
}

/** What a view is given. */
interface Visit {
  /** What follows `?` in the address. */
  query: URLSearchParams;
  /** A place that is filled when `content` is ready, so that the rest can be shown first. */
  later(content: Promise<Child>, placeholder?: Child): HTMLElement;
}
