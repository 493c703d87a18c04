# Web text counts obscenities, slurs and adult or gambling spam among its commonest words.
# Each entry is a regular expression, searched for in wordfreq's case-folded words (ß is ss, ς is σ).
# A key names the lists that it applies to. `all` is every list but Chinese, which has its own Latin entries.
all: >-
  fuck shit porn(?!i[mrtț]|e[sș]) bitch nigg[aeu] xx pussy blowjob handjob dildo hentai viagra cialis$ [ck]asino kazino ^sex(?!t). ^seks(?!t|j|yen). ^szex
  ^[eé]r[oó]t[iy] org[ai][sz]m ^orgi[aeo]s?$ ma?stur?b ^vagin ^p[eéê]nisz?(es)?$ ^[ck]litor ^clit ^e?sperm ^pa?[eé]d[oó](f|ph)
  prost[ií]t ^incest ^escorts?$ ^eskort ^feti[sc] asshole ^cunt(s|ish)?$ ^whore ^faggot ^boob ^dicks?$ ^cocks?$
  ^(anal|anus|milfs?|bdsm|nsfw|wtf|stfu|tits|horny|nudes?|ass|sluts|slutty|cumshot|gangbang|threesome|bastard[os]?|bbw|busty|lolita|playboy|hardcore)$ vibra[td]or$
  ^(http|https|www|html|php|jpg|rt|lol|lmao|lmfao|xd)$ (?P<letter>\p{L})(?P=letter){3}
zh: >-
  [屄屌肏屎婊妓淫奸裸娼嫖骚] 色情 情色 性爱 做爱 性交 口交 肛 阴[茎道蒂唇毛部囊] 鸡[巴鸡] 龟头 肉棒 精液 射精 自慰
  乳[头房交] [巨爆美]乳 无码 有码 人妻 熟女 乱伦 偷拍 自拍 成人 [他你尼]妈 [傻牛装]逼 [操干]你 卧槽 我操 贱 支那 黑鬼
  博彩 百家乐 六合彩 娱乐城 fuck shit sex porn bitch dick cock nigg xx ^(av|ass|gay|sm|sb|tmd|wtf|jb)$
ar: >-
  سكس شرمو شرامي منيو متناك قحب قحاب عاهر [اإ]باحي دعار طيز بزاز قضيب اغتصاب لواط سحاق شهو[ةه] مخنث كازينو بورن جنسي[ةه]?$
  ^(ال|و|ب)?(كس|زب|نيك|خرا|عرص|خول|لوطي|شرج|بظر|ثدي|حلمة|فرج|لعق|مص|جماع|زبر|ينيك|نياك)(ي|ك|ه|ها)?$ ^كسم
bg mk ru uk: >-
  порн секс [еэ]рот[иі] казино оргазм мастурб м[иі]н[еь]т ^анальн пен[иі]с ваг[иі]н кл[иі]тор сперм проститу ^шлюх педоф[иі]л
  (^|[аоиы]|^по|^на)ху[йеёяиюєї] п[иі]зд ^бля бляд ^[еёє]б[аеилнуё] ^(за|на|по|вы|про|до|у|раз[ъь]|от[ъь]|долбо|при)[еёєїй]б[аеилнуок]
  ^муда[кч] мудил ^п[иі]д[оа]р ^педик ^педер ^педал г[ао]ндон залуп дроч (^|[аоы])трах[ан] ^жоп задниц г[оі]вн дерьм ^с(и|і)ськ
  ^сук[аиуео]$ ^сучк ^(на|по)?хер(а|ня|ню|ни|ово)?$ ^(на|за|по|обо)?ср[ау](ть|л|ли|ный|ка|ку|ч|ти)$ ублюд изнасил ґвалт
  ^хох(ол|л) ^жид(ы|ов|и|ів)?$ ^кацап ^курв ^кур(ец|от|а)?$ ^путк ^пичк ^шибан ^лайн[оая] ^гъз ^гом(но|на)$ ^копел ^цицк ^мамк
ca es: >-
  ^put(a|o|e|it[ao]|ada|ón)s?$ hijo?d?e?put ^jod[aeií] mierd ^merd ^coños?$ ^cony$ ^poll[ae]s?$ ^foll[aeo](r|da|do|ndo|n|s|me|rme)?$
  ^cabr[oó](n|ns|nes|na)?$ gilipoll pendej ^ching ^vergas?$ ^maric[oóa] ^cul(o|os|ero|s)?$ ^tet[ae]s$ coj[oó]n ^coll(ó|ons)$ ^cag[aoóu]
  ^zorras?$ ^mamad ^penes?$ ^pajas?$ ^bolud ^pelotud ^conchas?$ ^carajo ^h[oò]sti[ae]s?$ ^fot(re|ut|uda)$ ^semen$ ^pez[oó]n ^caca$
cs sk: >-
  kur[ev]v? ^p[ií]č ^kund kokot ^čur[aá]k ^hov(n|en) prdel ^srač ^(na|po|vy|za|se)?s(ra[tlnť]|er[ue]) jeb[aeiklnoá] ^mrd [aoy]mrd zmrd
  ^šuk šoust ^buz(n|er) ^d[eě]vk ^chuj ^ri[tť]i?$ ^kozy$ hajzl ^srát
da nb sv: >-
  ^knull ^knep ^pul(e|er|t)$ ^fitt[ae] ^fiss[ea] ^kuss ^kuk(en|ar|er)?$ ^pikk?(en)?$ ^hor(a|an|or|e|er)$ ^luder ^røv(en|hul|huller)?$ ^ræv
  ^röv(en|hål)?$ ^ars(el|le) rasshøl ^neger ^bög ^runk ^faen ^fandens ^j[äæ]v(la|lig|ligt|el|lar)$ ^lort ^dritt ^skit ^pis$ ^piss ^patter$ ^pupp(er|ene)$ ^bøsse
de: >-
  scheiss (^|[^o])fick ^arsch verarsch fotze ^hure ^nutte schlampe wichs ^titte ^muschi ^möse schwanz ^kack ^piss verpiss ^neger schwuchtel
  ^bums ^vögeln$ ^geil ^pimmel ^nippel ^kanake vergewalt ^bordell ^puff$ ^fresse$ ^poppen
el: >-
  μαλ[αά]κ[αεί] μαλακισ ^γαμ[ηήιώωάα] πουτ[αά]ν πο[υύ]στ ^πο[υύ]τσ ^μουν[ιίά] αρχ[ιί]δι ^σκατ ^κ[ωώ]λ[οό] καρι[οό]λ ^καύλ ^καυλ πορν πόρν
  σεξ σέξ ^βυζ(ιά|ί)$ ^πέοσ ^χ[εέ]σ[τεω] καζίνο οργασμ
en: >-
  ^sex$ ^slut ^cum(s|ming)?$ ^rap(e|ed|es|ing|ist|ists)$ ^piss ^wank ^twat ^fags?$ ^dyke ^retard ^tit(ty|ties)?$ ^arse(s|hole|holes)?$ ^asses$ [bdk]ass$
  ^bollock ^boner ^butt(s|hole)?$ ^crap ^douche ^hookers?$ ^negro ^nipple ^semen$ ^trann ^vibrator ^kink ^dickhead ^cocksuck ^goddamn ^jizz ^orgy ^bondage
  ^(coon|paki|spic|kike|chink|homo|topless|erection|ejaculation|sodomy|vulva|rectum)s?$
  ^(suck|panties|intercourse|nudity|genital|fingering|fecal)s?$
fa ur: >-
  سکس پورن جنده کیر[ی]?$ ^کیر ^کس(کش|شعر|شر|خل) ^کص ^کون(ی|ش|ت|م)$ ^گایی ^گوه$ ^جق ^ممه لاشی دیوث جاکش قحبه حرومزاد حرامزاد فاحش شهوت کازینو
  سیکس چود(?!ھ|ہ) چوت گانڈ رنڈی حرامی بھڑو کنجر گشتی ^لن$ ^لوڑ پھدی
fa: ^(کون|کس|کوس|هرزه|ارگاسم|تخمی|جلق|حشری|دودول|لخت)$
bg fi hu mk nl ro ru sh sl tr uk: ^seks$
fi: >-
  vit[t]?u ^pask ^perse ^perkele ^saatana ^kyr[pv] ^mulk ^huor ^pillu ^runk ^neeker ^tiss ^kus[ie] ^nussi ^homo(t|ja)?$ raisk ^jumalaut ^(narttu|kusta|kulli|lutka|pallit)$
fil: >-
  ^puta ^pota tangina ^gag[oa]$ ^tarantad ^kant[ou]t ^puk[ie]$ ^titi$ ^pekpek ^burat ^bayag ^jakol ^ulol ^tae$ ^libog ^pakyu ^bobo$ ^tanga$ ^pokpok ^sex$
fr: >-
  ^putain ^putes?$ merd ^connard ^conn(e|es|asse|asses|erie|eries)$ ^cons?$ ^salop ^salaud encul enfoir ^bites?$ couill ^culs?$ ^chattes?$ ^bais(e|er|é|ée|ent)$
  ^niqu ^branl ^fout(re|u|ue|us)$ ^chi(er|e|ant|ante|ottes)$ ^bordel ^pédés?$ ^pd$ ^fdp$ ^nègre ^nichon ^suc(e|er)$ ^piss ^bâtard ^gouine ^(zizi|negro|tapette|bander)$ ^pétasse ^viol(s|é|ée|er|eur)?$ ^caca$
hi: >-
  चूत चुत चोद चुद गांड गाँड गान्ड लंड लण्ड लौड़ लौड भोस रंडी रण्डी हरामी हरामज सेक्स पोर्न चूच झांट झाँट वेश्या बलात्कार ^रेप$ संभोग योनि वीर्य ^मूत ^गुदा$
hu: >-
  ^kurv b[aá]sz+[adiomtunk] ^basz bazd bazm ^fasz ^geci ^picsa ^picsá ^pina ^punci ^segg ^szar(t|t?ok|ul|os|ni|om)?$ ^buzi ^ribanc ^szop ^köcsög ^fos$ ^csöcs ^pöcs balfasz
id ms: >-
  ^kontol ^memek ngentot ^entot ^bokep ^bangsat ^jancu ^pepek ^puki ^pantat ^lonte ^pelacur ^bajingan ^goblok ^tolol ^judi ^togel ^bugil ^sange$ ^coli$ ^butoh ^lancau
  ^sundal ^tetek ^toket ^mesum ^lucah perkosa ^rogol ^tai$ ^sex$ ^anjing$ ^anjir
is: ^ríða$ ^hór[au] ^typp ^tipp[i] ^pík[au] ^tuss ^fokk ^drusl ^klám nauðg ^rassgat ^kynlíf ^skít ^helvítis
it: >-
  cazz ^merd stronz fancul ^cul[oi]$ puttan ^troi[ae]$ ^fi[gc]a$ coglion ^minchi ^pompin ^scop(are|ata|ato|ate)$ ^tett[eo] ^froci ^fott ^sborr ^zoccol[ae]
  ^bastard ^sesso$ sessual ^negr[oi]$ ^cag(a|are|ata|ato)$ ^mignott ^stupr ^pisci(a|o|are)$ ^porc[ao]$ ^seg[ah]e?$ ^(anale|cacca|bordello|pippa|cagna)$
ja: >-
  [淫姦娼糞] セックス セフレ エロ エッチ えっち ^えろ アダルト ポルノ オナニ オナホ フェラ[^ー] ^フェラ$ クンニ アナル レイプ ちん[こぽち] チン[コポチ] まんこ マンコ おっぱい オッパイ
  [巨爆美貧]乳 乳[首房輪] 射精 精[液子] 勃起 中出 痴[漢女] 風俗 変態 熟女 人妻 童貞 処女 性[交欲器行奴感癖] 自慰 膣 陰[茎毛部核唇] 肛門 売春 援交 盗撮 全裸 ヌード 絶頂 愛[撫液] 肉棒
  ^com$ ファック おしっこ オカマ ディック パンティ ^ローター ふたなり 巨根 ディルド おもらし オーガズム ^裸$
  ロリ[コー] ^ロリ$ ペニス ザーメン ビッチ ヤリ[マチ] デリヘル パイ[ズパ] クリトリス 手コキ 乱交 緊縛 調教 カジノ パチスロ ^クソ ^くそ うんこ ウンコ キチガイ ^死ね ^ホモ$ ^レズ スケベ ^バイブ$
ko: >-
  씨[발바팔] 시[발팔] 병신 좆 존나 졸라 지랄 새끼 개새 썅 씹 ^년놈 ^보지$ ^자지$ 섹스 섹시 야동 포르노 자위 강간 성매매 성관계 창녀 변태 음경 음란 애널 카지노 바카라 토토 ^오피$ 안마 몰카
  ^com$ ^(고자|에로|망가|호로|노모|야사|애자|후장|거유)$ 또라이 염병 하드코어 개자식 로리타 불알 암캐
lt lv: >-
  ^byb ^pyzd ^pizd ^pis[tak] ^šūd ^sūd[sui]?$ ^kurv ^kekš ^bl[ej]a?[td] ^nach?u[ij] ^nahu ^dirs ^mauk ^pimp ^šikn ^pyder ^pidar ^subin
nl: >-
  ^kut ^lul(len|letje)?$ neuk ^hoer(en|tje)?$ ^kloot ^klote godver ^tiet ^slet ^kont(je)?$ ^reet$ ^pik$ ^pijpen ^geil ^flikker ^neger ^stront ^schijt ^(teef|beffen|aftrekken|klaarkomen|vingeren|zeiken)$ ^kanker verkracht ^sex$
pl: >-
  kurw chuj ^huj pierd[oa]l jeb[aiąnł] ^pizd ^cip[aąęyk] ^dup[aąęyi] ^dupek gówn ^kutas ^dziwk ^suk[aiąo]$ ^ciot[ay]$ ^pedał ^cyc[ek] ^ruch(ać|anie)$ ^sra[ćmł] ^fiut ^cwel gwałc pieprzy[ćł] burdel
pt: >-
  caralh ^porra ^merd ^fod[aeie] ^fud[ei] ^put[ao]s?$ ^putari b[uo]cet ^cu$ ^cuz ^bosta ^viad[oi] ^bicha ^punhet ^piroc ^cacete ^bunda ^cag[ao] ^pqp ^fdp ^vsf ^crl ^krl
  ^safad ^vadia ^goz(ar|ou|ada)$ ^tesão ^estupr ^cona$ ^transar ^xoxot ^boquete ^corno ^(rola|ânus|chupar|sacanagem)$
ro: ^pul[aăie]$ ^pizd ^fut(e|ut|u|i|ai)?$ ^mui[es] ^curv[aăe] ^c[aă]cat ^cur(ul)?$ ^coai ^poponar ^târf ^sugi$ ^lab[aă]$ ^rahat ^sex$
sh sl: >-
  jeb[aeiol] ^kur(ac|c|čev|v|b|ec) ^pi[čc]k ^pizd ^sranj ^govn ^peder ^šup(ak|k) ^drk ^sis[ea]$ ^guzic ^fuk ^drek ^rit$ ^dup[ea]$ ^sere ^usran ^drolj
tr: >-
  ^(am|amı|götten)$ ^sik(i[kşmly]|i$|e[ryc]|t|m|$) orospu ^amc[ıi]k ^am[ıi]na$ ^am[kq]$ ^aq$ ^yar+a[kğ] ^göt(ü|ün|üne|ünü|veren)?$ ^piç ^ibne pezevenk ^kahpe ^bok ^taş+ak ^sıç(tı|ay|ar)
  fahişe ^kaltak ^sürtük ^yavşak ^bahis ^iddaa tecavüz
vi: ^(địt|đụ|lồn|cặc|buồi|đéo|đĩ|đm|dm|vcl|vl|vkl|đcm|dcm|cứt|đít|dâm|chịch|đếch|vú|sex|điếm)$
