// A stemmer only cuts endings, yet "what did we buy" is after "we bought". Forms that are as often
// another word, such as "left", "saw" and "rose", are not here.
const FAMILIES = `become became,begin began begun,break broke broken,bring brought,build built,
buy bought,catch caught,choose chose chosen,come came,draw drew drawn,drink drank,drive drove driven,
eat ate eaten,fall fell fallen,feel felt,fight fought,find found,fly flew flown,
forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone goes,
grow grew grown,hear heard,hide hid hidden,hold held,keep kept,know knew known,learn learnt,lose lost,
make made,mean meant,meet met,pay paid,ride rode ridden,run ran,say said,see seen,sell sold,send sent,
sing sang sung,sleep slept,speak spoke spoken,spend spent,steal stole stolen,swim swam,take took taken,
teach taught,tell told,think thought,throw threw thrown,understand understood,wear wore worn,
write wrote written,child children,man men,woman women,foot feet,tooth teeth,mouse mice`;

/** The plain form of common irregular English words. */
export const PLAIN_FORMS = new Map(
  FAMILIES.split(",").flatMap((family) => {
    const [plain = "", ...forms] = family.trim().split(" ");
    return forms.map((form) => [form, plain] as const);
  }),
);
