package edgelist

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"linevec/golib/format/stream"
	"linevec/golib/par"
)

func write(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// show prints a graph as "a-b a>c:2.5 alone", in the order of its vertices. A target side has
// primes.
func show(f *File) string {
	g := f.Graph
	name := func(v int) string {
		if g.Types.Of(v) > 0 {
			return f.IDs.At(v) + "'"
		}
		return f.IDs.At(v)
	}
	reached := map[int32]bool{}
	for _, t := range g.Targets {
		reached[t] = true
	}
	var out []string
	for v := range g.Len() {
		targets, weights := g.Row(v)
		if len(targets) == 0 && !reached[int32(v)] {
			out = append(out, name(v))
		}
		for i, t := range targets {
			edge := name(v) + ">" + name(int(t))
			if !g.Directed {
				if edge = name(v) + "-" + name(int(t)); int(t) < v {
					continue
				}
			}
			if weights != nil && weights[i] != 1 {
				edge += fmt.Sprint(":", weights[i])
			}
			out = append(out, edge)
		}
	}
	return strings.Join(out, " ")
}

type example struct {
	text, want string
	o          Options
}

const (
	mtx  = "%%MatrixMarket matrix coordinate "
	star = "a,b\na,c\na,d\na,e\n"
)

var (
	none      = Options{}
	unweighed = Options{Unweighted: true}
	reference = Options{Format: EdgeList, Header: No, Directed: Yes}
)

var readable = []example{
	// Delimiters, line ends and padding.
	{"1 2\n2 3", "1-2 2-3", none},
	{"1\t2\r\n\r\n2\t3\r\n", "1-2 2-3", none},
	{"1,2\r2,3\r", "1-2 2-3", none},
	{"\ufeff1;2\n;\n2;3;\n", "1-2 2-3", none},
	{"\xff\xfe1\x00|\x002\x00", "1-2", none},
	{"  1   2 \n2 3 # note\n", "1-2 2-3", none},
	{"a, b, 2\nb , c , 3\n", "a-b:2 b-c:3", none},
	{"1, 2\n2, 3\n", "1-2 2-3", none},
	{"1,2,,\n2,3,,\n", "1-2 2-3", none},
	{"1\t\t2\n2\t\t3\n", "1-2 2-3", none},
	{"1\t2 5\n2\t3 6\n", "1-2:5 2-3:6", none},
	{"a b\t5\nb c\t6\n", "a>b:5 b>c:6", reference},
	{"a\tb\t5\nb c 6\nc\td 7\n", "a>b:5 b>c:6 c>d:7", reference},
	{strings.Repeat("a\tb\t1\n", 300) + "b c\t2\n", "a-b:300 b-c:2", none},
	{"a:b\nb:c\n", "a-b b-c", Options{Delimiter: ':'}},

	// Ids.
	{"007 7\n7 -0\n", "007-7 7--0", none},
	{"NA,null\nnull,東京\n", "NA-null null-東京", none},
	{"New York\tLos Angeles\nLos Angeles\tRome\n", "New York-Los Angeles Los Angeles-Rome", none},
	{"(a) b,[c]\n", "(a) b-[c]", none},
	{"1 1.1\n1.1 1.10\n1.10 2.0\n", "1-1.1 1.1-1.10 1.10-2.0", none},
	{"Ann Lee, 42\nBob Ray, 42\n", "Ann Lee-42 42-Bob Ray", none},
	{"Paris,_Texas Rome\nRome Oslo\n", "Paris,_Texas-Rome Rome-Oslo", none},
	{"Lee, A;Ray, B\nRay, B;Poe, C\n", "Lee, A-Ray, B Ray, B-Poe, C", none},
	{`"a,b","say ""hi"""` + "\n\"two\nlines\",\"a,b\"\n", "a,b-say \"hi\" a,b-two\nlines", none},
	{`"New York" Rome 2`, "New York-Rome:2", none},
	{"\"Heroes\" (song)\t12\" mix\n", `"Heroes" (song)-12" mix`, none},
	{"# of 2\n, \" 3\n\" \" 4\n% of 5\n", `#>of:2 ,>":3 ">":4 %>of:5`, reference},

	// Comments.
	{"# note\n% note\n#1 2\n1 2\n#3 4\n2 3\n", "1-2 2-3", none},
	{"# links\n%C3%81\tBede\nBede\t%C3%85\n", "%C3%81-Bede Bede-%C3%85", none},
	{"#go,#rust\n# note\n#rust,#zig\n", "#go-#rust #rust-#zig", none},
	{"source,target\n#go,1\n#zig,1\n", "#go-1 1-#zig", none},
	{"1 2\n#tag 2\n#no edge\n", "1-2 2-#tag", Options{Format: EdgeList}},
	{"# of 2\n# a note\nof a 3\n", "#-of:2 of-a:3", Options{Format: EdgeList}},
	{"#made by hand\na b 2\n#tag b 3\n", "a-b:2 b-#tag:3", none},
	{strings.Repeat("# a long preamble\n", 9000) + "1,2\n", "1-2", none},

	// Headers and titles.
	{"SOURCE,TARGET\nann,bob\n", "ann-bob", none},
	{"from to\nann bob\n", "ann-bob", none},
	{"userId;movieId\nann;Up\n", "ann-Up'", none},
	{"GeneA\tGeneB\nTP53\tMDM2\n", "TP53-MDM2", none},
	{"node1 node2\nnode3 node4\n", "node1-node2 node3-node4", none},
	{"n1 n2\n", "n1-n2", none},
	{"#from,to\na,b\n#from,to\nb,c\n", "a-b b-c", none},
	{"NA,null\n1,2\n", "NA-null 1-2", none},
	{"a b\nb c\nsource target\nq r\n", "a-b b-c source-target q-r", none},
	{"from to\nto be\n", "from-to to-be", none},
	{"foo,bar\n1,2\n2,3\n", "1-2 2-3", none},
	{"foo,bar,baz\nann,bob,2\n", "ann-bob", unweighed},
	{"to_airport,from_airport\nOSL,FCO\n", "FCO>OSL", Options{Directed: Yes}},
	{"n,ipSrc,ipDst\n0,a,b\n", "a-b", unweighed},
	{"Character A,Character B\nAnn,Bob\n", "Ann-Bob", none},
	{"wer,wen\n" + star, "a-b a-c a-d a-e", Options{Header: Yes}},
	{"wer,wen\n" + star, "wer-wen a-b a-c a-d a-e", Options{Header: No}},
	{"wer,wen\n" + strings.Repeat(star, 99) + "wen,a\n", "wer-wen wen-a a-b:99 a-c:99 a-d:99 a-e:99", none},
	{"ann,bob\ncy,di\ned,flo\ngus,hal\nivy,jo\n", "ann-bob cy-di ed-flo gus-hal ivy-jo", none},
	{"p8,p9\np1,p2\np1,p3\np1,p4\np1,p5\n", "p8-p9 p1-p2 p1-p3 p1-p4 p1-p5", none},
	{"foo,bar\nann,bob\n", "ann-bob", Options{Header: Yes}},
	{"source,target\nann,bob\n", "source-target ann-bob", Options{Header: No}},
	{"#source,target,weight\nann,bob,2\n", "ann-bob:2", none},
	{"# source target time\n1 2 5\n", "1-2", none},
	{"# source target\n1 2\n2 3\n", "1-2 2-3", Options{Header: Yes}},
	{"#x y\n1 2\n2 3\n", "1-2 2-3", Options{Header: Yes}},
	{"My friends,,\n\nsource,target,weight\nann,bob,2\n", "ann-bob:2", none},
	{"My friends\nsource target\nann bob\n", "ann-bob", none},
	{"Edges, as of May\nid1,id2\n1,2\n", "1-2", none},
	{"sep=;\nfoo;bar\n1;2\n2;3\n", "1-2 2-3", none},
	{",0,1\n0,7,8\n1,8,9\n", "7-8 8-9", none},
	{"source,target\n1,2\nsource,target\n2,3\n", "1-2 2-3", none},
	{"source,target,weight\nsource,code,2\n", "source-code:2", none},

	// Columns and weights.
	{"Id,Weight,Target,Source\n0,2,b,a\n", "a>b:2", Options{Directed: Yes}},
	{"source,target,timestamp\n1,2,1700000000\n", "1-2", none},
	{"userId,movieId,rating,timestamp\n1,2,3.5,964982703\n", "1-2':3.5", none},
	{"a_id b_id fusion combined_score\n1 2 0 900\n", "1-2:900", none},
	{"source,target,score,weight\n1,2,3,4\n", "1-2:4", none},
	{"source,target,edgeType,Distance (km),seen\n1,2,3,4,1700000000\n", "1-2", none},
	{"source,target,note\na,b\nb,c,\"x,\ny\"\n", "a-b b-c", none},
	{"x,y,z,n\n1,2,3,4\n", "3>1:4", Options{Directed: Yes, Source: Column{Name: "Z"}, Target: Column{Number: 1}, Weight: Column{Name: "n"}}},
	{"1 2 1700000000\n", "1-2", unweighed},
	{"1 2 1700000000\n", "1-2:1.7e+09", Options{Weight: Column{Number: 3}}},
	{"1 2 1e-3\n2 1 +2\n3 4 0\n", "1-2:2.001 3 4", none},
	{"a;b;1,5\nb;c;1.234\nc;d;2.000,25\n", "a-b:1.5 b-c:1234 c-d:2000.25", none},
	{"1 2 0,5\n2 3 1,250\n", "1-2:0.5 2-3:1.25", none},
	{"a,b,\"1,234\"\nb,c,\"2,000.5\"\n", "a-b:1234 b-c:2000.5", none},
	{"a;b;2\u00a0500,5\nb;c;1'000\n", "a-b:2500.5 b-c:1000", none},
	{"7 7\n7 8\n", "7-7' 7-8'", Options{Bipartite: Yes}},

	{"1::2::3\n2::a:b::4\n", "1-2:3 2-a:b:4", none},
	{"99999 1e+05\n100000 1.2e+07\n", "99999-100000 100000-12000000", none},
	{"1 1e+05\n", "1-1e+05", Options{Format: EdgeList}},
	{"a,caf\xe9\n", "a-café", Options{Encoding: "latin1"}},
	{"\x93\x8c,a\n", "東-a", Options{Encoding: "shift_jis"}},
	{"from to\n1 a b\n2 b c\n", "a-b b-c", none},
	{"source target\nwalk ##ing\n## note\n##ing ##ly\n", "walk-##ing ##ing-##ly", none},
	{"source,target\n# 1 Crush,a\n# sorted, then merged\n# source,target\na,b\n", "# 1 Crush-a a-b", none},
	{"3\n1 2\n2 3\n3 4\n", "1-2 2-3 3-4", Options{Header: Yes}},
	{"1 2 1\n2 3 2\n3 4 3\n4 5 4\n5 6 5\n", "1-2 2-3:2 3-4:3 4-5:4 5-6:5", none},

	{"1,Up,5\n2,Up,3\n3,It,4\n4,It,1\n5,Up,2\n", "1-Up:5 Up-2:3 Up-5:2 3-It:4 It-4", none},
	{"timestamp,rating,movieId,userId\n964982703,4,1,1\n", "1-1':4", none},

	// Formats.
	{"5 5 3\n2 1\n3 1\n3 2\n", "1-2 1-3 2-3 4 5", none},
	{"% a note\n4 4 3\n2 1 2\n3 1 2\n3 2 1\n", "1-2:2 1-3:2 2-3 4", none},
	{"% sym positive\n1 2\n1 3\n2 3 4\n3 4\n4 5 2 900000000\n5 6\n", "1-2 1-3 2-3:4 3-4 4-5:2 5-6", none},
	{"% sym positive\n1 2\n1 3 2\n2 3 4\n", "1-2 1-3:2 2-3:4", none},
	{"# a 2\n\"a\" # 3\n%% \"b 4\n", `#>a:2 "a">#:3 %%>"b:4`, Options{Format: Reference}},
	{"# Directed graph: x.txt\n# FromNodeId\tToNodeId\n1\t2\n", "1>2", none},
	{"# Directed graph: x.txt\n1\t2\n", "1-2", Options{Directed: No}},
	{"#from to 1700000000\na b 1800000000\n", "#from>to:1.7e+09 a>b:1.8e+09", Options{Format: Reference}},
	{"user item\n1 1\n", "1>1", Options{Format: Reference}},
	{"source target\na b\n", "a>b", Options{Format: Reference}},
	{"# Undirected graph\n1\t2\n", "1-2", none},
	{"% asym posweighted\n% 1 2 2\n1 2  0.5\n", "1>2:0.5", none},
	{"% bip weighted\n1 1 4 900000000\n2 1 5 900000001\n", "1-1':4 2-1':5", none},
	{"Source,Target,Type\na,b,Directed\nb,c,directed\n", "a>b b>c", none},
	{"Source,Target,Type\na,b,Directed\nb,c,Undirected\n", "a-b b-c", Options{Directed: No}},
	{"a b {}\nb c {'x': {'weight': 9}, 'y': \"}, 'weight': 8\", 'weight': np.float64(2.5)}\n", "a-b b-c:2.5", none},
	{"a,b,{'weight': 2, 'n': 3}\n", "a-b:3", Options{Weight: Column{Name: "n"}}},
	{"a b {'weight': 2}\nb a {'weight': 2}\nb c {}\n", "a-b:2 b-c", none},
	{"a b {'weight': 2}\nb a {'weight': 3}\n", "a-b:5", none},
	{"#run.py\n# GMT\na b c\nb a\nd\n#e a\n", "a-b a-c a-#e d", Options{Format: AdjList}},
	{"1\t2 3\n2\t3\n", "1>2 1>3 2>3", Options{Format: AdjList, Directed: Yes}},
	{mtx + "real general\n% c\n3 3 1\n2 1 .5\n", "2>1:0.5 3", none},
	{mtx + "pattern symmetric\n2 2 2\n2 1\n2 2\n", "1-2 2-2", none},
	{mtx + "pattern symmetric\n2 2 1\n2 1\n", "1>2 2>1", Options{Directed: Yes}},
	{mtx + "integer general\n1 2 1\n1 2 7\n", "1-2':7 1'", none},
}

var refused = []example{
	{"", "no edges", none},
	{"# nothing\n\n", "no edges", none},
	{"source,target\n", "no edges below its header", none},
	{"5 4\n1 2\n2 3\n3 4\n4 5\n", "count of the vertices and edges", none},
	{"9 9 5\n1 2 1\n2 3 1\n3 4 1\n", "declares 5 entries but holds 3", Options{Format: MatrixMarket}},
	{"% sym dynamic\n1 2 +1 5\n1 2 -1 6\n", "removal", unweighed},
	{"source,target,weight,sign\na,b,2,-1\n", `"sign"`, none},
	{"1,2,-4,1300000000\n", "cannot be negative", none},
	{"Id,Label\na,Ann\nb,Bob\n", "list of vertices", none},
	{"Target,Type,Weight\na,Directed,2\n", "leave it open", none},
	{"a\tr\tb\nb\tr\tc\nc\tr\ta\n", "source=0, target=2, weight=None", unweighed},
	{"10 0 11\n11 1 12\n12 0 10\n10 1 13\n13 0 14\n", "source=0, target=2", none},
	{"a,\x93\n", "that the encoding lacks", Options{Encoding: "shift_jis"}},
	{"a\nb\n", "pass delimiter=", none},
	{"1 2\n2 3\r\n3 4 5\n", `line 3 ("3 4 5"): expected 2 fields`, none},
	{"1 2 3\n2 3\n3 4 5\n", `line 2 ("2 3"): expected 3 fields`, none},
	{"New York\tRome\nOslo\tRome\nLos Angeles\n", "line 3", none},
	{"My graph\n1,2\n2,3\n", `line 1 ("My graph")`, none},
	{"a,b\n,c\n", "line 2 (\",c\"): an id is empty", none},
	{"a,b,\nb,c,2\nc,d,3\n", "line 1", none},
	{"a,b,NA\nx,y,2\n", `line 1 ("a,b,NA"): a weight must be a finite number`, none},
	{"from,to,weight\na,b,NaN\n", "finite number", none},
	{"1 2 3\n1 2 inf\n", "finite number", none},
	{"1 2 -1\n", "cannot be negative", none},
	{"1 2 1e39\n", "at most", none},
	{"a b 3e38\na b 3e38\n", `"a"`, none},
	{"a;b;1,234\n", "may mean 1.234 or 1234", none},
	{"a likes b\nb likes c\n", "weight=None", none},
	{"1 2 1700000000\n", "looks like a time", none},
	{"1 2 3 4\n", "4 columns have no names", none},
	{"Ann Lee\t5\nBob Ray\t6\n", `delimiter="\t")`, none},
	{"who,item\na,b\nb,c\nc,d\n", "header=True)", none},
	{"n1 n2\nann bob\n", "header=True)", none},
	{"wer,wen\n" + star, `line 1 ("wer,wen"): this may be a header`, none},
	{"wer,wen\n" + star, "may be a header", Options{Directed: Yes, Bipartite: Yes}},
	{"gene1,gene2\ngene3,gene4\ngene3,gene5\ngene3,gene6\ngene3,gene7\n", "may be a header", none},
	{"from,to,minutes\na,b,2\n", `weight="minutes")`, none},
	{"user,item,rating,plays\na,b,2,3\n", `"rating", "plays" may be weights`, none},
	{"a,b,1\n", `split by commas, not by white space; pass delimiter=","`, Options{Format: Reference}},
	{"a, b, 1\nb, c, 2\n", "split by commas, not by white space", Options{Format: Reference}},
	{"a\tb\n", "split by tabs, not by commas", Options{Delimiter: ','}},
	{"(1, 2)\n(2, 3)\n", "in brackets", none},
	{"PAR1\x15\x00", "Parquet", none},
	{`{"a": 1, "b": 2}`, "JSON", none},
	{"<?xml version=\"1.0\"?>\n", "Graph.from_networkx", none},
	{"1,2.0\n2,3.0\n", `"2" and "2.0" may be one vertex or two`, none},
	{"from,to,weight\na,b,1\nb,c,\n", `line 3 ("b,c,"): "weight" is empty`, none},
	{"id,user,item\n0,1,2\n", `source="user", target="item"`, none},
	{"1,2\n#N/A,2\n", `line 2 ("#N/A,2"): this may be a comment`, none},
	{"#tag\t2\n1\t2\n", "line 1", none},
	{"#my graph\na b\n", "comment or an edge", none},
	{"a b 1\n% of 2\n", `line 2 ("% of 2"): this may be a comment`, none},
	{"x,y\n1,2\n", `"z" is not among the columns "x", "y"`, Options{Weight: Column{Name: "z"}}},
	{"1,2\n", "weight=2 is past the last column", Options{Weight: Column{Number: 3}}},
	{"1,2\n", "both the weight and an id", Options{Weight: Column{Number: 1}}},
	{"a,b\n\"x\ny\",b\n\"c,d\n", "line 4", none},
	{"a,b\nb,a\n\"c,d\ne\",f\n", "stray quote", none},
	{"a,b\nb,caf\xe9\n", "line 2 (\"b,caf\\xe9\"): byte 0xE9 is not UTF-8", none},
	{"a\x00,\x00b\x00", "byte 0x00", none},
	{"Source,Target,Type\na,b,Directed\nb,c,Undirected\n", "line 3", none},
	{"a b {}\n", `no edge has the attribute "n"`, Options{Weight: Column{Name: "n"}}},
	{"a b {}\nb c {'weight': 2\n", "line 2", none},
	{"% bip unweighted\n1 1\n", "would merge", Options{Bipartite: No}},
	{mtx + "pattern general\n2 2 2\n1 2\n", "declares 2 entries but holds 1", none},
	{mtx + "pattern general\n2 2 1\n1 3\n", "line 3", none},
	{mtx + "pattern general\n2000000000 2000000000 1\n1 2\n", "at most", none},
	{mtx + "pattern general\n1 2 1\n1 2\n", "not square", Options{Bipartite: No}},
	{mtx + "complex general\n", "pattern, integer or real", none},
	{"1 2\n", "numbers of rows, columns and entries", Options{Format: MatrixMarket}},
	{strings.Repeat("1 ", maxColumns+1), "at most 65536 fields", none},
}

func TestReadable(t *testing.T) {
	for _, e := range readable {
		if f, err := Read(t.Context(), write(t, "edges", e.text), e.o); err != nil {
			t.Errorf("%.80q: %v", e.text, err)
		} else if got := show(f); got != e.want {
			t.Errorf("%.80q gave %q, want %q (%s)", e.text, got, e.want, f.Layout)
		}
	}
}

func TestRefused(t *testing.T) {
	for _, e := range refused {
		if f, err := Read(t.Context(), write(t, "edges", e.text), e.o); err == nil {
			t.Errorf("%.80q gave %q (%s)", e.text, show(f), f.Layout)
		} else if !strings.Contains(err.Error(), e.want) {
			t.Errorf("%.80q: got %v, want %q", e.text, err, e.want)
		}
	}
}

func TestLayoutAccountsForEveryLine(t *testing.T) {
	f, err := Read(t.Context(), write(t, "edges", "Title\nfrom;to;weight;day\na;b;0,5;1\n# note\nfrom;to;weight;day\n#c;b;0;2\n"), none)
	want := `edge list split by semicolons; rows: 2; source: "from"; target: "to"; weight: "weight"; unused: "day"; decimal commas; ` +
		"title rows skipped: 1; repeated headers skipped: 1; comments among the rows: 1; rows that start with # or %: 1; rows of weight 0: 1"
	if err != nil || f.Layout != want {
		t.Fatal(f, err)
	}
}

func TestLayoutSaysWhyIDsAreText(t *testing.T) {
	f, err := Read(t.Context(), write(t, "edges", "1,2.0\n2,3.0\n"), Options{Format: EdgeList})
	if err != nil || !strings.Contains(f.Layout, `ids are text, because of "2.0"`) {
		t.Fatal(f, err)
	}
}

// Half of the bytes are inside quoted line breaks, so that blocks start there too.
func TestManyBlocks(t *testing.T) {
	const rows = 60_000
	r := rand.New(rand.NewPCG(1, 2))
	text, plain := []byte("source,target,note\r\n"), []byte(nil)
	for range rows {
		a, b := r.IntN(9000), r.Int64N(9000)<<30
		text = fmt.Appendf(text, "%d,%d,\"one\r\n8,9,longer than the rest\"\r\n", a, b)
		plain = fmt.Appendf(plain, "%d %d\n", a, b)
	}
	want, err := Read(par.WithThreads(t.Context(), 1), write(t, "plain", string(plain)), none)
	if err != nil || want.IDs.Ints == nil {
		t.Fatal(err)
	}
	good, late := write(t, "good", string(text)), write(t, "late", string(plain)+"x 1\n")
	bad := write(t, "bad", string(text)+"oops\n"+string(text)+"\xff\n")
	for _, threads := range []int{1, 2, 7} {
		ctx := par.WithThreads(t.Context(), threads)
		got, err := Read(ctx, good, none)
		if err != nil || !reflect.DeepEqual(got.Graph, want.Graph) || !reflect.DeepEqual(got.IDs, want.IDs) {
			t.Errorf("%d threads: another graph, or %v", threads, err)
		}
		if _, err = Read(ctx, bad, none); err == nil || !strings.Contains(err.Error(), fmt.Sprintf(`line %d ("oops")`, 2*rows+2)) {
			t.Errorf("%d threads: %v", threads, err)
		}
		if got, err = Read(ctx, late, none); err != nil || got.IDs.Ints != nil {
			t.Fatalf("%d threads: ids stayed integers, or %v", threads, err)
		}
		for v := range want.IDs.Ints {
			if got.IDs.At(v) != want.IDs.At(v) {
				t.Fatalf("%d threads: id %d is %q, want %q", threads, v, got.IDs.At(v), want.IDs.At(v))
			}
		}
	}
}

func TestEndlessLine(t *testing.T) {
	for _, rows := range []int{0, 30_000} {
		_, err := Read(t.Context(), write(t, "edges", strings.Repeat("1 2\n", rows)+strings.Repeat("x", stream.MaxRecord+9)), none)
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("line %d: longer than", rows+1)) {
			t.Error(rows, err)
		}
	}
}

// FuzzRead checks that no text causes a panic or a broken graph, and that the fast path reads
// what the general one does.
func FuzzRead(f *testing.F) {
	for _, e := range append(readable, refused...) {
		if len(e.text) < 200 {
			f.Add(e.text, byte(e.o.Format), byte(e.o.Header), byte(e.o.Weight.Number))
		}
	}
	path := filepath.Join(f.TempDir(), "edges")
	f.Fuzz(func(t *testing.T, text string, format, header, weight byte) {
		o := Options{Format: Format(format % 5), Header: Choice(header % 3), Weight: Column{Number: int(weight % 5)}, Unweighted: weight == 5}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := Read(t.Context(), path, o)
		if err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		if err := file.Graph.Check(t.Context()); err != nil || file.Graph.Len() != len(file.IDs.Ints)+len(file.IDs.Ends) {
			t.Fatal("a broken graph", err)
		}
		blocks, _ := stream.OpenBlocks(t.Context(), path, "\n\r")
		defer blocks.Close()
		l, _ := detect(blocks, path, path, o)
		block, _, _ := blocks.Peek(1 << 30)
		fast, slow := newParser(l), newParser(l)
		fast.parse(block)
		for at := 0; at < len(block); {
			size, err := slow.anyRow(block[at:])
			if err != nil {
				t.Fatal("only the fast path accepts it:", err)
			}
			at += size
		}
		slow.padWeights()
		fast.weighted = slow.weighted // kept only for dicts
		if fmt.Sprint(fast.sources, fast.targets, fast.weights, fast.tally) != fmt.Sprint(slow.sources, slow.targets, slow.weights, slow.tally) {
			t.Fatalf("the paths differ on %q", text)
		}
	})
}
