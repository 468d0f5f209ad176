"""The texture table, which turns the texture numbers in a level into bitmap numbers."""

from collections.abc import Collection

from msgspec import Struct

FIX = 65536  # 1.0 in the games' fixed-point numbers


class Slot(Struct, frozen=True, gc=False):
    bitmap: int  # 0 if this edition lacks the texture
    light: int = 0
    destroyed: int = -1  # the texture number once it is shot


class Clip(Struct, frozen=True, gc=False):
    bitmaps: tuple[int, ...]
    seconds: float


class Effect(Struct, frozen=True):
    """A looping clip. Each number is -1 for none."""

    clip: Clip
    texture: int = -1
    alarm_effect: int = -1  # shown once the reactor is destroyed
    destroyed_texture: int = -1
    destroyed_effect: int = -1


class TextureTable(Struct, frozen=True):
    slots: list[Slot] = []
    effects: dict[int, Effect] = {}
    doors: list[Clip] = []
    sprites: list[Clip] = []
    unlit: frozenset[int] = frozenset()  # bitmaps that the table, not the PIG, marks as such

    def bitmap(self, texture: int) -> int:
        return self.slots[texture].bitmap if 0 <= texture < len(self.slots) else 0

    def extras(self, textures: Collection[int]) -> set[int]:
        """The bitmaps that a shot or the reactor's alarm can put in place of these textures."""
        found = {self.bitmap(self.slots[texture].destroyed) for texture in textures if self.bitmap(texture)}
        for effect in self.effects.values():
            if effect.texture in textures:
                found.add(self.bitmap(effect.destroyed_texture))
                for number in (effect.alarm_effect, effect.destroyed_effect):
                    if number in self.effects:
                        found.update(self.effects[number].clip.bitmaps)
        return found - {0}

    def monitors(self) -> set[int]:
        """The bitmaps of screens, which can be shot out and show the alarm. Descent 1 gives them no light."""
        screens = [e for e in self.effects.values() if min(e.destroyed_texture, e.alarm_effect) >= 0]
        alarms = [self.effects[e.alarm_effect] for e in screens if e.alarm_effect in self.effects]
        return {bitmap for effect in screens + alarms for bitmap in effect.clip.bitmaps}

    def wall_bitmaps(self) -> set[int]:
        return {slot.bitmap for slot in self.slots} | self.extras(range(len(self.slots)))

    def looping_bitmaps(self) -> set[int]:
        """Those that play by themselves. A door's frames play only when it opens."""
        return {bitmap for effect in self.effects.values() for bitmap in effect.clip.bitmaps}

    def clips(self) -> list[Clip]:
        return [*(effect.clip for effect in self.effects.values()), *self.doors, *self.sprites]
