float Part = DwMorphed(Index, Change.x);
float4 Own = lerp(OldTint, Tint, Part);
DwSprite Sprite = DwPlace(Index, lerp(OldHome, Home, Part), Own.rgb, Own.a, Form, Change, Seconds, 6);
Position = Sprite.Position;
Colour = float4(Sprite.Colour, Sprite.Opacity);
Size = float2(Sprite.SizeCm, Sprite.SizeCm);
