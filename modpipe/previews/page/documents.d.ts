// The JSON that modpipe sends, as documents.py defines it. A field that has its default value may be absent.

type Status = "replaced" | "missing" | "incomplete" | "broken" | "stock";
/** The name of a row in the table of channels, such as "normal". */
type MapChannel = string & { readonly isChannel: true };
type Severity = "error" | "warning" | "info";

interface Card {
  key: string;
  status: Status;
  via: string;
  origin: string;
  line?: number;
  art?: string;
  stock?: string;
  frames?: number;
  glowing?: boolean;
  kind?: string;
  layer?: string;
  other_files?: string[];
  in_level_folder?: boolean;
}

interface LevelSummary {
  id: string;
  title: string;
  own: Card[];
  used: string[] | null;
  coverage: { replaced: number; used: number } | null;
}

interface Problem {
  rule: string;
  severity: Severity;
  file: string;
  line: number | null;
  message: string;
  hint: string;
  texture: string | null;
}

interface Overview {
  mod: string;
  game: string;
  mappings_file: string;
  encoding: string;
  mission: Card[];
  levels: LevelSummary[];
  diagnostics: Problem[];
  first_of_kind: number[];
  lines: Record<number, string>;
  failure: { message: string; hint: string } | null;
  version: string;
}

interface Save {
  id: string;
  saved_files: string[];
}

interface LevelCards {
  keys: string[] | null;
  cards: Card[];
  /** Shares of the level's surface, from 0 to 1. */
  area: { replaced: number; still_stock: Record<string, number> } | null;
}

interface FrameInfo {
  art: string;
  frame: number;
  name: string;
  width: number;
  height: number;
  method?: string;
  lit?: number;
  number?: number;
  scale?: number;
  stock?: boolean;
  maps?: MapChannel[];
  large?: boolean;
  draft?: boolean;
}

interface Candidate {
  file: string;
  outcome: string;
  reason: string;
}

interface Step {
  via: string;
  layer?: string;
  line?: number;
  text: string;
  outcome: "won" | "lost" | "other-level";
  reason: string;
  candidates: Candidate[];
}

interface Detail {
  card: Card;
  after: FrameInfo[];
  before: FrameInfo[];
  start: number;
  frame_seconds: number;
  shades: number;
  explanation: { level: string; steps: Step[]; diagnostics: Problem[] };
  note: string;
}

// What `preview --out` writes into data.js, as saved_data.py defines it.

interface SavedTexture {
  key: string;
  details: Detail[];
  idle: Step[];
  problems: Problem[];
  inherited: [string, Step[]][];
}

interface SavedData {
  overview: Overview;
  levels: { id: string; view: LevelCards; folders: string[]; group: number; scene: string }[];
  textures: SavedTexture[];
  thumbnails: string[];
}

declare var savedPreview: string | undefined;
