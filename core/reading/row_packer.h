// Checks rows of text and packs their walls into bits, in one pass.
//
// Every row must be written like a model row. Its cells are one byte each, at equal distances, and
// all its other bytes, such as separators and the line end, are those of the model:
//
//     model   0 , 0 , 1 , 0 \r \n      first = 0, stride = 2, cols = 4
//     row     1 , S , 0 , 1 \r \n      ->  bits 1 0 0 1, and an S in column 1
//
// A grid has few distinct symbols. So 64 cells at a time are matched against the symbols for walls
// and for open cells that have been seen, and only if one matches none are they handled singly.
// Such cells are listed for the caller: they are the marks, and the first cell of each symbol.
#pragma once

#include <optional>

#include "base/memory.h"
#include "base/vectors.h"
#include "base/work.h"

namespace mazevec {

// What a byte means as a cell. `mazevec/formats/plain_rows.py` has the same numbers.
enum class Role : uint8_t { kUnknown, kOpen, kWall, kMark };

struct RowFormat {
  const uint8_t* model;
  Index length;  // of a row in bytes, with its line end
  Index first;   // the offset of its first cell
  Index stride;  // the distance from one cell to the next
  Index cols;

  Index end_of_cells() const { return first + (cols - 1) * stride + 1; }

  // A row needs at least a word of cells.
  bool is_valid() const {
    if (first < 0 || first >= length || stride < 1 || cols < 64) return false;
    return cols - 1 <= (length - 1 - first) / stride;
  }
};

// A cell that matched none of the symbols that had been seen.
struct ListedCell {
  Index flat_index;
  Index symbol;
};

class RowPacker {
 public:
  // `roles` has the `Role` of each byte. `words` needs space for the cells of all the rows, and two
  // words more.
  RowPacker(const RowFormat& format, const uint8_t* roles, Word* words)
      : format_(format), roles_(roles), next_word_(words) {
    if (format.stride == 1) return;
    gathered_ = {format.cols, Start::kUnset};
    fixed_bits_ = {format.length, Start::kUnset};
    std::fill(fixed_bits_.begin(), fixed_bits_.end(), 255);
    for (Index col = 0; col < format.cols; ++col)
      fixed_bits_[format.first + col * format.stride] = 0;
  }

  // Returns false if a row is unlike the model or has an unknown symbol, or if too many cells would
  // have to be listed.
  bool pack(const uint8_t* text, Index rows, Work& work) {
    for (Index row = 0; row < rows; ++row) {
      const uint8_t* cells = find_cells(text + row * format_.length);
      if (!cells || !pack_row(cells, row * format_.cols)) return false;
      work.tick(format_.length / 32);
    }
    next_word_[0] = pending_;
    next_word_[1] = 0;
    return true;
  }

  const List<ListedCell>& listed() const { return listed_; }

 private:
  static constexpr Index kMostListed = 1 << 12;

  // A set of symbols, as a hash table of 16 bytes whose hash is a symbol's lowest four bits. One
  // byte shuffle then does the look-up for many cells.
  class Symbols {
   public:
    // An empty slot holds a byte that has another hash, so it equals no cell that is sent there.
    Symbols() {
      for (int slot = 0; slot < 16; ++slot) slots_[slot] = uint8_t(slot ^ 1);
    }

    // This evicts any symbol that has the same hash, which is then listed again when it next
    // occurs.
    void add(uint8_t symbol) { slots_[symbol & 15] = symbol; }

    bool contains(uint8_t symbol) const { return slots_[symbol & 15] == symbol; }

    // Returns 255 for each cell that is one of these symbols, and 0 for any other.
    Bytes match(Bytes cells) const { return equal(look_up(slots_.data(), cells & 15), cells); }

   private:
    std::array<uint8_t, 16> slots_;
  };

  // Returns a row's cells side by side, or null if any of its other bytes differs from the model's.
  const uint8_t* find_cells(const uint8_t* row) const {
    const uint8_t* model = format_.model;
    const Index length = format_.length;
    const uint8_t* cells = row + format_.first;
    if (format_.stride == 1) {
      const Index end = format_.end_of_cells();
      const bool fits =
          std::equal(row, cells, model) && std::equal(row + end, row + length, model + end);
      return fits ? cells : nullptr;
    }
    const uint8_t* fixed_bits = fixed_bits_.data();
    uint8_t differences = 0;
    for (Index k = 0; k < length; ++k) differences |= (row[k] ^ model[k]) & fixed_bits[k];
    if (differences) return nullptr;

    // The compiler vectorizes the copy if the stride is a constant.
    if (format_.stride == 2)
      gather(cells, 2);
    else if (format_.stride == 4)
      gather(cells, 4);
    else
      gather(cells, format_.stride);
    return gathered_.data();
  }

  [[gnu::always_inline]] void gather(const uint8_t* cells, Index stride) const {
    uint8_t* gathered = gathered_.data();
    const Index cols = format_.cols;
    for (Index col = 0; col < cols; ++col) gathered[col] = cells[col * stride];
  }

  bool pack_row(const uint8_t* cells, Index first_index) {
    // These are copied so that they stay in registers.
    const Index cols = format_.cols;
    Word* next_word = next_word_;
    Word pending = pending_;
    const Index pending_count = first_index & 63;

    // Packs the 64 cells from `col` on, except for the first `skipped`.
    auto pack_word = [&](Index col, Index skipped) __attribute__((always_inline)) {
      const auto left = load<Bytes>(cells + col);
      const auto right = load<Bytes>(cells + col + 32);
      const Bytes left_walls = walls_.match(left);
      const Bytes right_walls = walls_.match(right);
      const Bytes known = (left_walls | open_.match(left)) & (right_walls | open_.match(right));
      Word walls = to_bits(left_walls) | Word{to_bits(right_walls)} << 32;
      if (any(~known)) [[unlikely]] {
        const std::optional<Word> found = list_cells(cells + col, first_index + col, skipped);
        if (!found) return false;
        walls = *found;
      }
      walls >>= skipped;
      pending |= walls << pending_count;
      if (pending_count >= skipped) {  // the word is full
        *next_word++ = pending;
        pending = walls >> 1 >> (63 - pending_count);
      }
      return true;
    };

    for (Index col = 0; col + 64 <= cols; col += 64)
      if (!pack_word(col, 0)) return false;
    // So as not to read past the row, its last 64 cells overlap those before them.
    if (cols % 64 && !pack_word(cols - 64, 64 - cols % 64)) return false;
    next_word_ = next_word;
    pending_ = pending;
    return true;
  }

  // Goes through 64 cells one at a time, except for the first `skipped`, and returns their walls.
  // Returns nothing if a symbol is unknown, or if the list is full.
  [[gnu::noinline]] std::optional<Word> list_cells(const uint8_t* cells, Index first_index,
                                                   Index skipped) {
    Word walls = 0;
    for (Index at = skipped; at < 64; ++at) {
      const uint8_t symbol = cells[at];
      const auto role = Role(roles_[symbol]);
      walls |= Word{role == Role::kWall} << at;
      Symbols& seen = role == Role::kWall ? walls_ : open_;
      if (seen.contains(symbol)) continue;
      if (role == Role::kUnknown || listed_.size() == kMostListed) return std::nullopt;
      listed_.push({first_index + at, symbol});
      if (role != Role::kMark) seen.add(symbol);
    }
    return walls;
  }

  Symbols walls_;
  Symbols open_;
  RowFormat format_;
  const uint8_t* roles_;
  Array<uint8_t> fixed_bits_;  // for each byte of a row: 0 for a cell, and 255 for any other
  Array<uint8_t> gathered_;
  List<ListedCell> listed_;
  Word* next_word_;
  Word pending_ = 0;  // the bits that do not yet fill a word
};

}  // namespace mazevec
