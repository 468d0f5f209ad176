// What previews/editing/documents.py defines.

type GlowRule = "off" | "all" | "stock" | { brightness?: number | null; entries?: string | null };

interface Outcome {
  message: string;
  notes: string[];
  failed?: boolean;
  can_undo?: boolean;
}

interface Choices {
  own_files: number;
  is_shared: boolean;
  line_in: string | null;
  rule: GlowRule | null;
  pattern: string | null;
}

interface EditingStatus {
  undo: string;
  redo: string;
  choices: Choices | null;
}

interface ModFile {
  name: string;
  frames: number;
  version: string;
}

/** A texture in a level, or in the mission. */
interface Target {
  texture: string;
  level: string;
}

type Action = { action: string } & Record<string, unknown>;
type Editing = import("page/editing/editing.js").Editing;
