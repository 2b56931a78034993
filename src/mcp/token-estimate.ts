/**
 * What a code point outside ASCII costs, by the first code point of its range. Scripts that tokenizers know well are
 * rated at what their rarer letters cost, and the rest at one token for each byte, which nothing can exceed.
 */
const RANGES: readonly (readonly [from: number, tokens: number])[] = [
  [0x80, 2],
  [0xc0, 1.3], // Latin letters with accents
  [0x100, 2],
  [0x391, 1.15], // Greek and Cyrillic
  [0x460, 2],
  [0x5d0, 1.1], // Hebrew
  [0x5eb, 2],
  [0x621, 1.1], // Arabic
  [0x653, 2],
  [0x800, 3],
  [0x900, 1.7], // The scripts of India, and Thai
  [0xe80, 3],
  [0x1ea0, 1.6], // Vietnamese
  [0x1efa, 3],
  [0x2000, 2], // Dashes and quotation marks
  [0x2070, 3],
  [0x2500, 2], // Box drawing
  [0x2600, 3],
  [0x3000, 1.3], // Japanese kana
  [0x3100, 3],
  [0x4e00, 2], // Chinese
  [0xa000, 3],
  [0xac00, 2.4], // Korean
  [0xd7b0, 3],
  [0xff00, 2], // Full-width forms
  [0x10000, 4],
];

/** No UTF-16 unit is estimated at more. */
export const MOST_TOKENS_PER_CHAR = 3;

/** Each Latin and Cyrillic letter, and those that often follow it. Words are made of such pairs, and hashes are not. */
const USUAL_PAIRS = `
  a:bcdgiklmnprstuvy b:aeiloruy c:aehiklortu d:aeiorsu e:acdefgilmnoprstvwxy f:aefiortu g:aehilnors h:aeiot
  i:abcdefgklmnoprstv j:u k:eis l:adeilostuy m:abeimopsuy n:acdegikostuy o:bcdfgiklmnoprstuvw p:aehiloprstuy q:u
  r:acdegikmnorstuy s:acehiopstu t:aehiloprstuwy u:abcdegilmnprst v:aei w:aehio x:t y:eos а:бвдежзйклмнпрстцчя
  б:аклоруы в:аеиклноуы г:иор д:аеилноу е:вгджзйклмнпрст ж:еин з:авдмноу и:бвдезийклмнпрстфцчюя й:лт к:аеилорстуц
  л:аежиноьюя м:аеиоыя н:адеиностуы о:бвгдежзйклмнпрстчш п:аеиору р:авежимнотуы с:аеиклопстуья т:авеикнорсуыь
  у:декмпрстщю ф:аио х:о ц:еи ч:аеин ш:еи щ:еи ы:вейтх ь:зн э:т ю:чщ я:ет`;

/** The Chinese and Korean characters that are common enough to have a token of their own. */
const COMMON_CHARACTERS = `
  一万三上下不与专业东两个中串为主么义之也书了事二于五些交产享京人亿今介从他付代以们件价任份企优会传但位体何余作你使
  例供価保信修倍值停像元先入全公共关其具内円册再写出击分列则初利别到制前力功加务动動包化北区十午华单南即历原去县参及
  友反发取变口只可台右号司合同名后向否含听启告员周命和品哈商問器四回因国图土在地场址型城基報場填增声处备复外多大天失
  头女好如始子字存学安宋完定实审客家容密对导将小少尔就局展山岁州工左已市布常平年并广序库应店度建开异式引张当录形影径
  待後得微心必志态思性总息您情意感成我或户所手打找技投报拉持指按换据排接推提播支收改放政效数整文料断新方族无日时明易
  星是時景更最月有服期木未本机权束条来板构析果查标样核格案检模次款止正此步歳段每比民気水求江汽没治法注活流海消清游源
  火点無然片版物特率环现球理生用由电男画界番登的监目直相省看県真知码确示社票私种科秒称移程稍税稿空立站章端笑符第等签
  简算管箱米类系素索约级线组经结给络统编网置美老考者而联能自至色节英藏行表装西要見见规视角解言計記話読计认议记论设证
  评试话询该详语误说请读调象责败账货购费资起超路身车转软载辑输达过运近还这进连述退送选通速造連道邮部都配释里重量金钟
  钮链销错键长開間関门闭问间队阳陆限院除雅集雷需非面音页项预频题额首验高黑가간값개거게결경고공과구그글기나내는능니다
  당대도동되된드든들디라래러력로록료류른를름리만메면명목문미버번보복부분비사산상색생서성세션소수스습시식신아야어에여
  열오와요용우운원위으은을음의이인일임입자작장재적전정제져조주지진째체출치크태터턴트튼하한할함해호화환회`;

/** Past this many letters, a run is less likely to be one word that a tokenizer knows. */
const LONG_WORD = 9;

type CharKind = 'letter' | 'capital' | 'digit' | 'space' | 'json' | 'mark' | 'other';

/** A token ends where the kind of character changes. */
const COST_AFTER: { readonly [Kind in CharKind]?: { readonly [Previous in CharKind]?: number } } = {
  letter: { mark: 0.6 },
  mark: { mark: 0.8 },
  capital: { capital: 0.7 },
  digit: { digit: 0.34, space: 2 },
  space: { space: 1 },
  json: { json: 0.5 },
};

const ASCII_KINDS = Array.from({ length: 0x80 }, (_, code) => kindOf(String.fromCharCode(code)));
const VOWELS = new Set(Buffer.from('aeiou'));
const isCommon = new Set(Array.from(COMMON_CHARACTERS.replace(/\s/g, ''), (char) => char.charCodeAt(0)));
const isUsualPair = new Set(
  USUAL_PAIRS.trim()
    .split(/\s+/)
    .flatMap((row) => Array.from(row.slice(2), (next) => pairOf(row.charCodeAt(0), next.charCodeAt(0)))),
);

function kindOf(char: string): CharKind {
  if (/[a-z]/.test(char)) return 'letter';
  if (/[A-Z]/.test(char)) return 'capital';
  if (/\d/.test(char)) return 'digit';
  if (char === ' ') return 'space';
  return /["{}:,]/.test(char) ? 'json' : 'mark';
}

function pairOf(first: number, second: number): number {
  return first * 0x1000 + second;
}

/** The tokens in a text, erring a little high. Hashes, base64 and ASCII art cost up to three times as much as prose. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let [previous, previousKind]: [number, CharKind] = [0, 'other'];
  let [repeats, letters] = [0, 0];
  for (let index = 0; index < text.length; index++) {
    const code = text.codePointAt(index) ?? 0;
    const kind = ASCII_KINDS[code] ?? 'other';
    repeats = code === previous ? repeats + 1 : 0;
    letters = kind === 'letter' || kind === 'capital' ? letters + 1 : 0;
    if (kind === 'other') tokens += costBeyondAscii(previous, code);
    else if (repeats > 1 && ' -=_*#.'.includes(text.charAt(index))) tokens += 0.15;
    else if (kind === 'letter' && letters > 1 && repeats < 2) tokens += costInWord(previous, code, letters);
    else tokens += costAfter(previousKind, kind);
    if (code > 0xffff) index++;
    previous = code;
    previousKind = kind;
  }
  return Math.ceil(tokens);
}

function costAfter(previous: CharKind, kind: CharKind): number {
  return COST_AFTER[kind]?.[previous] ?? (kind === 'space' ? 0 : 1);
}

function costInWord(previous: number, code: number, position: number): number {
  // 0x20 makes a capital small.
  if (!isUsualPair.has(pairOf(previous | 0x20, code))) return 0.85;
  if (position > LONG_WORD) return 0.5;
  return VOWELS.has(previous) && VOWELS.has(code) ? 0.4 : 0.1;
}

function costBeyondAscii(previous: number, code: number): number {
  if (code < 0x460 && isUsualPair.has(pairOf(previous, code))) return 0.25;
  const cost = isCommon.has(code) ? 1.1 : (RANGES.findLast(([from]) => from <= code)?.[1] ?? 0);
  return previous === 0x20 ? cost + 0.3 : cost;
}
