/** What the server has sent, sorted out. Shapes may come before or after the state that they belong to. */

import type { Incoming, Listener } from "../connection";
import type { CloudFrame, SolidFrame, TextureFrame } from "../frames";
import { Pictures } from "../pictures";
import type { State } from "../protocol.generated";

const KEPT_SHAPES = 4;

export class Snapshot implements Listener {
  state: State | null = null;
  link: "connecting" | "open" | "lost" | "refused" = "connecting";
  /** Why the link is `refused`. */
  refusal = "";
  /** Set by anything that alters the picture, and cleared by whoever draws it. */
  changed = true;
  readonly pictures = new Pictures(() => {
    this.changed = true;
  });
  /** The latest. It may be that of another solid. */
  texture: TextureFrame | null = null;
  private shapes: (CloudFrame | SolidFrame)[] = [];

  /** The trial whose guess or verdict is on display. */
  get trial(): number | null {
    return this.state?.guess?.trial ?? this.state?.verdict?.trial ?? null;
  }

  get cloud(): CloudFrame | null {
    return this.shapes.filter((shape) => shape.type === "cloud").find(({ trial }) => trial === this.trial) ?? null;
  }

  get solid(): SolidFrame | null {
    const solids = this.shapes.filter((shape) => shape.type === "solid");
    return (
      solids.find(({ trial, picture }) => trial === this.trial && picture === this.state?.verdict?.picture) ?? null
    );
  }

  /** Whether the server wants the blackout. Once it is out of reach, nobody is left waiting in the dark. */
  get imagining(): boolean {
    return this.link === "open" && this.state?.phase === "imagine";
  }

  /** While lag is measured, whether the patch is lit. Nothing else is drawn meanwhile. */
  get patch(): boolean | null {
    return this.link === "open" ? (this.state?.patch ?? null) : null;
  }

  /** Whether a viewing trial still lacks its picture. Its onset is the first frame that has it. */
  get awaitsPicture(): boolean {
    return this.state?.cue === null && !this.state.pictures.every((key) => this.pictures.get(key));
  }

  message(message: Incoming): void {
    if (message.type === "state") {
      // A connection counts from its first state, since the one from before may be stale.
      this.link = "open";
      this.state = message;
      if (message.phase === "waiting") {
        // Between sessions. The next one's trials are numbered as the last one's were.
        this.shapes = [];
        this.texture = null;
        this.pictures.clear();
      }
    } else if (message.type === "picture") {
      this.pictures.add(message);
    } else if (message.type === "texture") {
      this.texture = message;
    } else if (message.type === "cloud" || message.type === "solid") {
      const onDisplay = [this.cloud, this.solid];
      this.shapes = [message, ...this.shapes.filter((shape, age) => age < KEPT_SHAPES || onDisplay.includes(shape))];
    }
    this.changed = true;
  }

  connecting(): void {
    this.link = "connecting";
    this.changed = true;
  }

  lost(): void {
    this.link = "lost";
    this.changed = true;
  }

  refused(reason: string): void {
    this.link = "refused";
    this.refusal = reason;
    this.state = null;
    this.shapes = [];
    this.changed = true;
  }
}
