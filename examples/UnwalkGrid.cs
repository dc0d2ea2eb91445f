// Reads a grid that `unwalk scan LEVEL --out grid.json` saved. Copy this file into your project (MIT licence).
// It needs no engine and no package. docs/grid-files.md describes the format.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

/// <summary>Where a character can walk. A cell is a number, lengths are in metres, and Y is up.</summary>
public sealed class UnwalkGrid
{
    public const int NoCell = -1;

    /// <summary>A way to another cell. Kind is "step", "link", "drop" or "jump", and only a link has a Name.</summary>
    public struct Move
    {
        public int Cell;
        public double Cost;
        public string Kind, Name;
    }

    public readonly int Nx, Nz;
    public readonly double CellSize, OriginX, OriginZ;
    /// <summary>False for Unity's axes, and true for Godot's.</summary>
    public readonly bool RightHanded;

    static readonly int[] Dx = { 1, 1, 0, -1, -1, -1, 0, 1 }, Dz = { 0, 1, 1, 1, 0, -1, -1, -1 };
    const double Sunk = 0.5; // How far a point may lie under the surface that it means.

    readonly double[] height, cost;
    readonly int[] walkable, steps, hiddenFaces, voids, irregular, neighbors;
    readonly ILookup<int, int> hiddenByFace;
    readonly ILookup<int, Move> linksByTail;

    /// <summary>Takes the file's text. Throws a FormatException if that is not a grid which this can read.</summary>
    public UnwalkGrid(string json)
    {
        object file = new Parser(json).Value();
        if (Get<string>(file, "format") != "unwalk-grid") throw new FormatException("This is not an unwalk grid.");
        if (Get<double>(file, "version") != 1) throw new FormatException("This grid needs a newer UnwalkGrid.cs.");
        RightHanded = Get<string>(file, "axes") == "right-handed";
        Nx = (int)Get<double>(file, "nx");
        Nz = (int)Get<double>(file, "nz");
        CellSize = Get<double>(file, "cell_size");
        OriginX = Get<double>(file, "origin_x");
        OriginZ = Get<double>(file, "origin_z");
        height = Get<double[]>(file, "height");
        cost = Get<double[]>(file, "cost");
        walkable = Integers(file, "walkable");
        steps = Integers(file, "steps");
        hiddenFaces = Integers(file, "hidden_faces");
        voids = Integers(file, "voids");
        irregular = Integers(file, "irregular");
        neighbors = Integers(file, "neighbors");
        if (new Array[] { height, cost, walkable, steps }.Any(list => list.Length != CellCount))
            throw new FormatException("A list does not have one number for each cell.");
        hiddenByFace = Enumerable.Range(Nx * Nz, hiddenFaces.Length).ToLookup(FaceOf);
        linksByTail = Get<Array>(file, "links").Cast<object>().ToLookup(
            link => (int)Get<double>(link, "tail"),
            link => new Move
            {
                Cell = (int)Get<double>(link, "head"), Cost = Get<double>(link, "cost"),
                Kind = Get<string>(link, "kind"), Name = Get<string>(link, "name"),
            });
    }

    public int CellCount => Nx * Nz + hiddenFaces.Length;

    public bool Walkable(int cell) => cell != NoCell && walkable[cell] != 0;

    /// <summary>A cell's centre is (X, Height, Z).</summary>
    public double Height(int cell) => height[cell];

    public double X(int cell) => OriginX + (FaceOf(cell) / Nz + 0.5) * CellSize;

    public double Z(int cell) => OriginZ + (FaceOf(cell) % Nz + 0.5) * CellSize;

    /// <summary>The cell at a position, or NoCell outside the grid. Y chooses among storeys.</summary>
    public int CellAt(double x, double y, double z)
    {
        // A point on a border gets the cell that unwalk gives it, despite rounding.
        double column = Math.Floor((x - OriginX) / CellSize + (RightHanded ? -1e-9 : 1e-9));
        double row = Math.Floor((z - OriginZ) / CellSize + 1e-9);
        if (!(column >= 0 && column < Nx && row >= 0 && row < Nz)) return NoCell;
        int face = (int)column * Nz + (int)row;
        if (voids.Length == 0) return face;
        int best = NoCell;
        foreach (int cell in new[] { face }.Concat(hiddenByFace[face]))
        {
            if (height[cell] > y + Sunk || (cell == face && voids[face] != 0)) continue;
            if (Walkable(cell) && Math.Abs(height[cell] - y) < 1e-9) return cell;
            if (best == NoCell || height[cell] > height[best]) best = cell;
        }
        return best == NoCell ? face : best;
    }

    /// <summary>Each cell that one step or link leads to, with the cheapest way there.</summary>
    public List<Move> Neighbors(int cell)
    {
        var moves = new List<Move>();
        if (!Walkable(cell)) return moves;
        int row = Array.BinarySearch(irregular, cell);
        for (int direction = 0; direction < 8; direction++)
        {
            if ((steps[cell] >> direction & 1) == 0) continue;
            int next = row >= 0 ? neighbors[8 * row + direction] : cell + Dx[direction] * Nz + Dz[direction];
            double rise = height[next] - height[cell];
            double length = Math.Sqrt((1 + direction % 2) * CellSize * CellSize + rise * rise);
            moves.Add(new Move { Cell = next, Cost = length * (cost[cell] + cost[next]) / 2, Kind = "step", Name = "" });
        }
        foreach (Move link in linksByTail[cell])
        {
            int rival = moves.FindIndex(move => move.Cell == link.Cell);
            if (rival < 0) moves.Add(link);
            else if (link.Cost < moves[rival].Cost) moves[rival] = link;
        }
        return moves;
    }

    int FaceOf(int cell) => cell < Nx * Nz ? cell : hiddenFaces[cell - Nx * Nz];

    static int[] Integers(object table, string key) => Array.ConvertAll(Get<double[]>(table, key), value => (int)value);

    static T Get<T>(object table, string key)
    {
        var keys = table as Dictionary<string, object>;
        if (keys != null && keys.ContainsKey(key) && keys[key] is T) return (T)keys[key];
        throw new FormatException("This is not a whole unwalk grid: '" + key + "' is missing or of the wrong type.");
    }

    /// <summary>JSON as dictionaries, strings, doubles and arrays. A list of numbers is a double[].</summary>
    sealed class Parser
    {
        static readonly Regex Quoted = new Regex(@"\G""((?:[^""\\]|\\.)*)""");
        readonly string text;
        int at;

        public Parser(string json) { text = json; }

        public object Value()
        {
            if (Take('{'))
            {
                var table = new Dictionary<string, object>();
                while (More('}', table.Count))
                {
                    string key = Text();
                    if (!Take(':')) throw Damaged();
                    table[key] = Value();
                }
                return table;
            }
            if (Take('['))
            {
                var numbers = new List<double>();
                var others = new List<object>();
                while (More(']', numbers.Count + others.Count))
                {
                    if (IsAtNumber()) numbers.Add(Number());
                    else others.Add(Value());
                }
                return others.Count == 0 ? (object)numbers.ToArray() : others.ToArray();
            }
            if (Peek() == '"') return Text();
            if (IsAtNumber()) return Number();
            string word = Word();
            if (word != "true" && word != "false" && word != "null") throw Damaged();
            return word == "null" ? null : (object)(word == "true");
        }

        bool More(char end, int count)
        {
            if (Take(end)) return false;
            if (count > 0 && !Take(',')) throw Damaged();
            return true;
        }

        bool IsAtNumber() => Peek() == '-' || char.IsDigit(Peek());

        // The player's own culture might expect a decimal comma.
        double Number() => double.Parse(Word(), NumberStyles.Float, CultureInfo.InvariantCulture);

        string Word()
        {
            int start = at;
            while (at < text.Length && (char.IsLetterOrDigit(text[at]) || "+-.".IndexOf(text[at]) >= 0)) at++;
            return text.Substring(start, at - start);
        }

        string Text()
        {
            Peek();
            Match match = Quoted.Match(text, at);
            if (!match.Success) throw Damaged();
            at += match.Length;
            return Regex.Unescape(match.Groups[1].Value);
        }

        bool Take(char mark)
        {
            if (Peek() != mark) return false;
            at++;
            return true;
        }

        char Peek()
        {
            while (at < text.Length && (char.IsWhiteSpace(text[at]) || text[at] == '\uFEFF')) at++;
            if (at == text.Length) throw new FormatException("The grid's file is cut short.");
            return text[at];
        }

        FormatException Damaged() => new FormatException("The grid's file is not JSON at character " + at + ".");
    }
}
